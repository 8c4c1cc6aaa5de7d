package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/link"
)

func init() {
	var backup link.Backup
	var options link.Options
	save := &cobra.Command{
		Use:   "save FILE",
		Short: "Back up a running cluster, or a stopped one's folder",
		Long: `Write a backup that holds every write acknowledged so far, for compose --restore.

It holds nothing of the consensus module, so it can be restored under another. With no flag, it finds the
cluster under ./mpcal-link-data. A stopped cluster is run for a moment, on free ports, to bring it up to date.`,
		Example: `  mpcal-link snapshot save kv.backup
  mpcal-link compose pb+kv --restore kv.backup`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" || args[0] == "-" {
				return errors.New("snapshot save takes the name of one file to write, as in: mpcal-link snapshot save kv.backup")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			backup.File, options.Out, options.Log = args[0], command.OutOrStdout(), os.Stderr
			if err := errors.Join(checkTargetFlags(command, backup.Target), addBuiltins(&options)); err != nil {
				return err
			}
			ctx, stop := interruptible(command)
			defer stop()
			return link.Save(ctx, backup, options)
		},
	}
	targetFlags(save, &backup.Target)
	save.Flags().BoolVar(&backup.Stale, "stale", false, "take what a stopped cluster has stored, without running it; the last writes may be missing")
	save.Flags().StringVar(&options.Composition, "compose", "", "the `COMPOSITION` of a stopped cluster whose modules are not all built in")
	snapshot := &cobra.Command{
		Use:     "snapshot",
		Short:   "Back up a cluster's data",
		Example: "  mpcal-link snapshot save kv.backup",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("expected: mpcal-link snapshot save FILE; to restore one, use compose --restore FILE")
		},
	}
	snapshot.AddCommand(save)
	root.AddCommand(snapshot)
}
