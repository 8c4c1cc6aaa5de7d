package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/core"
)

func init() {
	var asJSON bool
	check := &cobra.Command{
		Use:   "check DIR",
		Short: "Verify a recorded run against its specs and contracts",
		Long: `Replay what compose --record logged in DIR, and name the first step that its spec or a contract does not allow.

Exit status: 0 all fits, 1 a step does not, 2 the record cannot be checked.`,
		Example: `  mpcal-link compose raft+kv --data fresh --record steps
  mpcal-link trace check steps`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("trace check takes one folder, the one that was given to compose --record")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			report, err := core.CheckTrace(command.Context(), args[0])
			if err != nil {
				return err
			}
			if asJSON {
				err = report.WriteJSON(command.OutOrStdout())
			} else {
				_, err = fmt.Fprint(command.OutOrStdout(), report)
			}
			if err == nil && !report.Fits() {
				return failed
			}
			return err
		},
	}
	check.Flags().BoolVar(&asJSON, "json", false, "print the result as one JSON object")
	trace := &cobra.Command{
		Use:     "trace",
		Short:   "Work with the record of a running cluster",
		Example: "  mpcal-link trace check steps",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("expected a subcommand, as in: mpcal-link trace check DIR")
		},
	}
	trace.AddCommand(check)
	root.AddCommand(trace)
}
