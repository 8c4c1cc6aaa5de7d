package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func init() {
	root.SetVersionTemplate("mpcal-link {{.Version}}\n")
	root.AddCommand(&cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  mpcal-link version",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(command.OutOrStdout(), "mpcal-link", version())
			return err
		},
	})
}

// version begins with the tag or commit that Go stamps on a build in a git checkout.
func version() string {
	stamp := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		stamp = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", stamp, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
