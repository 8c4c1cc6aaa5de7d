package main

import (
	"encoding/json"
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
				return failed
			}
			return err
		},
	}
	targetFlags(command, &target)
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	root.AddCommand(command)
}
