package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mpcal-link/mpcal-link/link"
)

// The flags of check that only --live takes, and those that it shares with a search.
var (
	liveOnlyFlags = []string{"nodes", "faults", "set"}
	sharedFlags   = []string{"live", "link", "seed", "timeout", "json"}
)

type liveFlags struct {
	on      bool
	faults  int
	cluster link.Options
}

func (l *liveFlags) define(flags *pflag.FlagSet) {
	flags.BoolVar(&l.on, "live", false, "run a provider as a real cluster with faults, and hold its events against its contract")
	flags.IntVar(&l.cluster.Nodes, "nodes", 0, "with --live, run `N` nodes (default 3, or what a module asks for)")
	flags.IntVar(&l.faults, "faults", 24, "with --live, inject `N` faults")
	flags.StringArrayVar(&l.cluster.Set, "set", nil, "with --live, override a setting, as `[module.]NAME=VALUE` (repeatable)")
}

// refuseOthers fails on a flag that would have no effect.
func (l *liveFlags) refuseOthers(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		switch liveOnly := slices.Contains(liveOnlyFlags, flag.Name); {
		case liveOnly && !l.on:
			err = fmt.Errorf("--%s is for --live", flag.Name)
		case l.on && !liveOnly && !slices.Contains(sharedFlags, flag.Name):
			err = fmt.Errorf("--%s is for a search of a model, and does not go with --live", flag.Name)
		}
	})
	return cmp.Or(err, checkNodes(flags))
}

func (f *checkFlags) runLive(cmd *cobra.Command, targets []string) error {
	if len(targets) != 1 || strings.HasSuffix(targets[0], ".tla") {
		return errors.New("--live takes one provider: a built-in module, a module's folder or a plugin, as in: mpcal-link check --live etcdraft")
	}
	options := f.live.cluster
	options.Composition, options.Links, options.Log = targets[0], f.links, os.Stderr
	if err := addBuiltins(&options); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	report, err := link.CheckLive(ctx, options, link.LiveOptions{Seed: f.Seed, Faults: f.live.faults, Timeout: f.Timeout})
	if err != nil {
		return err
	}
	if f.json {
		err = report.WriteJSON(cmd.OutOrStdout())
	} else {
		_, err = fmt.Fprint(cmd.OutOrStdout(), report)
	}
	if err != nil {
		return err
	}
	return statusOf(report.Verdict())
}
