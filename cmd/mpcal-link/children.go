package main

import (
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link"
)

// The hidden commands by which compose runs this binary again.
const (
	hostCommand   = "run-host"
	pluginCommand = "run-plugin"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use: hostCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, restore := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer restore()
			return link.Host(ctx, slices.Collect(maps.Values(builtins))...)
		},
	}, &cobra.Command{
		Use: pluginCommand + " MODULE", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			module, ok := builtins[args[0]]
			if !ok {
				return fmt.Errorf("there is no built-in module %q", args[0])
			}
			core.Serve(module)
			return nil
		},
	})
}
