package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mpcal-link/mpcal-link/link"
)

// clusterFlags say how a composition runs on this machine.
func clusterFlags(command *cobra.Command, options *link.Options) {
	flags := command.Flags()
	flags.IntVar(&options.Nodes, "nodes", 0, "run `N` nodes, from 1 to 9 (default 3, or what a module asks for)")
	flags.StringArrayVar(&options.Set, "set", nil, "override a setting, as `[module.]NAME=VALUE`; may be repeated")
	flags.BoolVar(&options.Fuse, "fuse", false, "run each node's modules in one process; for built-in modules only")
	linkFlag(command, &options.Links)
}

func linkFlag(command *cobra.Command, links *[]string) {
	command.Flags().StringArrayVar(links, "link", nil, "join two ports, as `module.port=module.port`; may be repeated")
}

func includeFlag(cmd *cobra.Command, searchPath *[]string) {
	cmd.Flags().StringArrayVarP(searchPath, "include", "I", nil, "also look for TLA+ modules in `DIR` (repeatable)")
}

// checkNodes refuses a 0 that was typed, which link would take for the default.
func checkNodes(flags *pflag.FlagSet) error {
	if nodes := flags.Lookup("nodes"); nodes.Changed && nodes.Value.String() == "0" {
		return errors.New("--nodes must be from 1 to 9, not 0")
	}
	return nil
}

// checkPaths refuses an empty one, as from an unset variable, which would otherwise turn its flag off.
func checkPaths(command *cobra.Command, flags ...string) error {
	for _, flag := range flags {
		if command.Flags().Changed(flag) && command.Flag(flag).Value.String() == "" {
			return fmt.Errorf("--%s needs a path, and was given an empty one", flag)
		}
	}
	return nil
}
