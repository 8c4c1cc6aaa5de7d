package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	mpcallink "github.com/mpcal-link/mpcal-link"
	"github.com/mpcal-link/mpcal-link/core"
)

func init() {
	options := core.BuildOptions{Source: mpcallink.Source()}
	command := &cobra.Command{
		Use:     "build FOLDER...",
		Short:   "Compile a module's spec to Go, and the Go to a plugin",
		Example: "  mpcal-link build ./counter && mpcal-link compose raft+./counter",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, folders []string) error {
			if options.Output != "" && len(folders) > 1 {
				return errors.New("--output names one plugin, so it goes with one folder")
			}
			for _, folder := range folders {
				made, err := core.Build(command.Context(), folder, options)
				if err != nil {
					return err
				}
				fmt.Fprintln(command.OutOrStdout(), made)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&options.GoOnly, "go-only", false, "write the generated Go, and build no plugin")
	command.Flags().StringVarP(&options.Output, "output", "o", "", "the plugin's path (default FOLDER/NAME.plugin)")
	command.MarkFlagsMutuallyExclusive("go-only", "output")
	root.AddCommand(command)
}
