package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/core"
)

func init() {
	var options core.TranslateOptions
	cmd := &cobra.Command{
		Use:   "translate FILE",
		Short: "Write an algorithm's PlusCal and TLA+, for TLC",
		Long: `Rewrite the generated regions of a .tla file that holds an MPCal or PlusCal algorithm.

The rest of the file stays as it is. Modules that TLC would not find beside the output are copied there.
A spec without an algorithm gets only those copies, if it uses a module that is built into mpcal-link.`,
		Example: `  mpcal-link translate Lock.tla
  mpcal-link translate Lock.tla -o tlc/Lock.tla`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) != 1 {
				return errors.New("translate needs one .tla file")
			}
			warnings, err := core.Translate(files[0], options)
			warn(cmd, warnings)
			return err
		},
	}
	cmd.Flags().StringVarP(&options.Output, "output", "o", "", "write to `FILE`, whose name the module takes, and leave the spec alone")
	includeFlag(cmd, &options.SearchPath)
	root.AddCommand(cmd)
}
