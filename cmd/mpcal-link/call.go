package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/calling"
	"github.com/mpcal-link/mpcal-link/internal/secure"
	"github.com/mpcal-link/mpcal-link/link"
)

// mostRead is more than a node takes, so that the node says what its limit is.
const mostRead = 128 << 10

type callFlags struct {
	link.Target
	node     int
	listener string
	timeout  time.Duration
}

func init() {
	var f callFlags
	command := &cobra.Command{
		Use:   "call JSON",
		Short: "Send a request to a running module, and print its reply",
		Long: `Send a request as JSON to a module that has the stock front end, and print its reply. With -, read it from standard input.

With neither --data nor --endpoints, it finds the cluster that runs under ./mpcal-link-data.
It turns to another node only if the request is known to have had no effect.

The exit status is 0 for a reply, 1 if none came, and 2 for bad input, such as a request that the module does not accept.`,
		Example: `  mpcal-link call '{"op": "add", "amount": 5}'
  mpcal-link call --node 2 '{"op": "get"}'
  mpcal-link call --endpoints 10.0.0.1:2379 --cacert ca.pem - < request.json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`call takes one request, in quotes, as in: mpcal-link call '{"op": "get"}'`)
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error { return f.call(command, args[0]) },
	}
	flags := command.Flags()
	flags.StringVar(&f.Data, "data", "", "use the cluster whose data folder is `DIR`")
	flags.StringSliceVar(&f.Endpoints, "endpoints", nil, "use the nodes at this comma-separated `LIST` of json addresses")
	flags.IntVar(&f.node, "node", 0, "ask only the node with this `ID`")
	flags.StringVar(&f.listener, "listener", "json", "the listener's `NAME`, if the manifest gives it another")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Second, "how long to wait for the reply")
	tlsFlags(command, &f.TLS)
	root.AddCommand(command)
}

func (f *callFlags) call(command *cobra.Command, argument string) (err error) {
	switch given := command.Flags().Changed; {
	case given("node") && given("endpoints"):
		return errors.New("give --node or --endpoints, not both")
	case given("node") && f.node < 1:
		return errors.New("--node must be a node's id, and those start at 1")
	case f.timeout <= 0:
		return fmt.Errorf("--timeout must be above 0, not %v", f.timeout)
	}
	if err := checkTargetFlags(command, f.Target); err != nil {
		return err
	}
	config, err := secure.ForCommand(secure.Files(f.TLS), f.Endpoints)
	if err != nil {
		return err
	}
	request := []byte(argument)
	if argument == "-" {
		if request, err = io.ReadAll(io.LimitReader(command.InOrStdin(), mostRead)); err != nil {
			return err
		}
	}
	addresses, err := f.addresses(command.Context())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(command.Context(), f.timeout, fmt.Errorf("--timeout is %v", f.timeout))
	defer cancel()
	reply, err := calling.Call(ctx, addresses, config, request)
	if err == nil {
		_, err = command.OutOrStdout().Write(reply)
		return err
	}
	if errors.As(err, new(calling.BadInput)) {
		return err
	}
	fmt.Fprintln(command.ErrOrStderr(), err)
	return failed
}

// addresses lists the nodes to try, with those that serve first.
func (f *callFlags) addresses(ctx context.Context) (addresses []string, err error) {
	for _, endpoint := range f.Endpoints {
		address, err := secure.Address(endpoint, f.listener)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, address)
	}
	if len(addresses) > 0 {
		return addresses, nil
	}
	composition, doors, err := findDoors(ctx, f.Data, f.listener)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, d := range doors {
		switch {
		case f.node != 0 && d.node != f.node:
		case d.address == "":
			return nil, fmt.Errorf("%s has no listener named %s; call needs a module whose client-requests binding has accepts", composition, f.listener)
		case d.serving:
			addresses = append(addresses, d.address)
		default:
			others = append(others, d.address)
		}
	}
	if addresses = slices.Concat(addresses, others); len(addresses) == 0 {
		return nil, fmt.Errorf("%s has no node %d here", composition, f.node)
	}
	return addresses, nil
}
