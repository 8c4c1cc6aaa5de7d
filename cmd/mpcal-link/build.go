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
		Use:   "build FOLDER...",
		Short: "Compile a module's spec to Go, and the Go to a plugin",
		Long: `Compile a module's spec to Go, and the Go to a plugin.

It needs the Go toolchain. The binary carries mpcal-link's own source, and Go fetches the libraries that it uses, once.`,
		Example: "  mpcal-link build ./tally && mpcal-link compose raft+./tally",
		Args: func(_ *cobra.Command, folders []string) error {
			if len(folders) == 0 {
				return errors.New("build needs a module's folder, as in: mpcal-link build ./tally")
			}
			return nil
		},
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
