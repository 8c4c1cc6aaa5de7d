package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/link"
)

func init() {
	var target link.Target
	command := &cobra.Command{
		Use:   "failover NODE",
		Short: "Declare a node dead, so that the others go on without it",
		Long: `Declare a node dead, so that the others go on without it.

A module with a perfect failure detector, such as pb, takes no silence for a death. It waits for a node
whose machine is lost or cut off until you run this. If the node still runs, it restarts once it hears, and rejoins.

Under a partition, run it on one side only. Two sides that declare each other dead both serve, and their data diverges.

With no flag, it finds the cluster that runs under ./mpcal-link-data.
The exit status is 0 if another node was told, and 1 if none answered.`,
		Example: `  mpcal-link failover 1
  mpcal-link failover 1 --endpoints 10.0.0.2:2381,10.0.0.3:2381`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("failover takes the id of one node, as in: mpcal-link failover 1")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			node, err := strconv.Atoi(args[0])
			if err != nil {
				return fmt.Errorf("NODE is a node's id as status shows it, such as 1, not %q", args[0])
			}
			if err := checkTargetFlags(command, target); err != nil {
				return err
			}
			told, err := link.Failover(command.Context(), target, node)
			if errors.Is(err, link.ErrNoSurvivor) {
				fmt.Fprintln(os.Stderr, err)
				return failed
			}
			for _, other := range told {
				fmt.Printf("node %d takes node %d for dead\n", other, node)
			}
			return err
		},
	}
	targetFlags(command, &target)
	root.AddCommand(command)
}
