package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/link"
)

func init() {
	var target link.Target
	var asJSON bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show whether a cluster serves requests, and its nodes and modules",
		Long: `Show whether a cluster serves requests, and its nodes and modules.

With no flag, it finds the cluster that runs under ./mpcal-link-data.
The exit status is 0 if a node served a request just now, and 1 if none did.`,
		Example: `  mpcal-link status
  mpcal-link status --endpoints 10.0.0.1:2381,10.0.0.2:2381 --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := checkTargetFlags(command, target); err != nil {
				return err
			}
			health, err := link.Status(command.Context(), target)
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(os.Stdout).Encode(health)
			} else {
				_, err = fmt.Println(health)
			}
			if err == nil && !health.Serving() {
				return exitStatus(1)
			}
			return err
		},
	}
	targetFlags(command, &target)
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	root.AddCommand(command)
}

func targetFlags(command *cobra.Command, target *link.Target) {
	flags := command.Flags()
	flags.StringVar(&target.Data, "data", "", "ask the cluster whose data folder is `DIR`")
	flags.StringSliceVar(&target.Endpoints, "endpoints", nil, "ask the nodes at this comma-separated `LIST` of http addresses")
	tlsFlags(command, &target.TLS)
}

// tlsFlags are named as etcdctl's are.
func tlsFlags(command *cobra.Command, files *link.TLS) {
	flags := command.Flags()
	flags.StringVar(&files.CA, "cacert", "", "use TLS, and trust the authorities in `FILE`")
	flags.StringVar(&files.Cert, "cert", "", "use TLS, and show the certificate in `FILE`")
	flags.StringVar(&files.Key, "key", "", "the key of that certificate, in `FILE`")
}

func checkTargetFlags(command *cobra.Command, target link.Target) error {
	switch given := command.Flags().Changed; {
	case given("data") && given("endpoints"):
		return errors.New("give --data or --endpoints, not both")
	case given("data") && target.Data == "", given("endpoints") && len(target.Endpoints) == 0:
		return errors.New("--data and --endpoints cannot be empty")
	}
	return checkPaths(command, "cacert", "cert", "key")
}
