package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link"
)

const (
	// memoryShare is the default limit, as a part of what the machine or container has.
	memoryShare = 0.7
	leastMemory = 16 << 20
)

type checkFlags struct {
	core.CheckOptions
	links                             []string
	memory, junit, save, certificates string
	html, dot                         string
	json, github, noCache             bool
	live                              liveFlags
}

func init() {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check TARGET...",
		Short: "Model-check specs, modules and compositions",
		Long: `Model-check each target: a .tla file, a module's folder, FOLDER/... for every module under FOLDER,
a built-in module, or modules joined by +. The last two default to the quick models.

A module or link that passes gets a certificate, with which compose starts at once.

With --live the target is a provider, with or without a spec. It is tested as a running cluster, and gets no certificate.

Exit status: 0 all holds, 1 something is violated, 2 bad input, 3 incomplete.`,
		Example: `  mpcal-link check raft+kv
  mpcal-link check Lock.tla --const N=4
  mpcal-link check Lock.tla --html trace.html
  mpcal-link check Lock.tla --simulate --seed 7
  mpcal-link check --live etcdraft --seed 7
  mpcal-link check modules/... --model 'quick*' --junit check.xml`,
		RunE: func(cmd *cobra.Command, targets []string) error { return f.run(cmd, targets) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.Config, "config", "", "the model's configuration `FILE` (default: the .cfg beside a spec, or a module's models)")
	flags.StringArrayVar(&f.Models, "model", nil, "check only a module's models that match this `GLOB` (repeatable)")
	flags.StringArrayVar(&f.Constants, "const", nil, "set a constant, as `NAME=VALUE` (repeatable)")
	linkFlag(cmd, &f.links)
	flags.BoolVar(&f.Whole, "whole", false, "search a composition as one model, as a cross-check")
	includeFlag(cmd, &f.SearchPath)
	flags.BoolVar(&f.Translation, "translation", false, "check the TLA+ between the translation markers, not the algorithm")
	flags.BoolVar(&f.PartialDeadlock, "partial-deadlock", false, "also look for a process that is stuck for good while others run on")
	flags.IntVar(&f.Workers, "workers", 0, "search on `N` threads (default: one for each core)")
	flags.StringVar(&f.memory, "memory", "", "stop as incomplete at this `SIZE`, such as 4GiB (default: 70% of the memory)")
	flags.DurationVar(&f.Timeout, "timeout", 0, "stop each model as incomplete after this long, such as 10m; with --live, wait this long for progress (default 30s)")
	flags.BoolVar(&f.Simulate, "simulate", false, "check random behaviours instead of all")
	flags.IntVar(&f.Runs, "runs", 0, "simulate `N` behaviours (default 10000)")
	flags.IntVar(&f.Depth, "depth", 0, "simulate behaviours of up to `N` states (default 200)")
	flags.Uint64Var(&f.Seed, "seed", 0, "simulate, or choose the faults of --live, with seed `N`")
	f.live.define(flags)
	flags.StringVar(&f.html, "html", "", "write the results to `FILE`, as a page that walks through each counterexample")
	flags.StringVar(&f.dot, "dot", "", "write the state graph of one small model to `FILE`, for Graphviz")
	flags.StringVar(&f.save, "save", "", "write the first counterexample to `FILE`")
	flags.StringVar(&f.Replay, "replay", "", "check only the counterexample saved in `FILE`")
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	flags.StringVar(&f.junit, "junit", "", "write JUnit XML to `FILE`")
	flags.StringVar(&f.certificates, "certificates", "", "if all holds, also write the certificates to `FILE`")
	flags.BoolVar(&f.github, "github", false, "print GitHub annotations")
	flags.StringVar(&f.Cache, "cache", "", "keep the passes of modules and links in `DIR` (default: in the user's cache folder)")
	flags.BoolVar(&f.noCache, "no-cache", false, "check unchanged modules and links again")
	root.AddCommand(cmd)
}

func (f *checkFlags) run(cmd *cobra.Command, targets []string) error {
	if err := f.live.refuseOthers(cmd.Flags()); err != nil {
		return err
	}
	if f.live.on {
		return f.runLive(cmd, targets)
	}
	if err := checkOutputs(cmd); err != nil {
		return err
	}
	if err := f.settle(); err != nil {
		return err
	}
	f.HTML, f.Dot = f.html != "", f.dot != ""
	if len(f.links) > 0 && !slices.ContainsFunc(targets, isJoined) {
		return errors.New("--link is for modules joined by +")
	}
	stdout := cmd.OutOrStdout()
	progress := newProgressLine(os.Stderr)
	f.Output, f.Log, f.Progress = stdout, progress, progress.show
	annotations := stdout
	if f.json {
		f.Output, annotations = nil, progress
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	f.Resolve = func(target string) (*core.Composition, error) { return resolve(ctx, target, f.links) }

	// GitHub obeys commands in any line of a log, so they are turned off while a spec's own text is printed.
	resume := rand.Text()
	if f.github {
		fmt.Fprintf(annotations, "::stop-commands::%s\n", resume)
	}
	report := core.Check(ctx, f.CheckOptions, targets...)
	var errs []error
	if f.json {
		errs = append(errs, report.WriteJSON(stdout))
	}
	if f.github {
		fmt.Fprintf(annotations, "::%s::\n", resume)
		errs = append(errs, report.WriteAnnotations(annotations))
	}
	errs = append(errs, writeReport(f.junit, report.WriteJUnit), writeReport(f.html, report.WriteHTML))
	if err := writeReport(f.dot, report.WriteDot); errors.Is(err, core.ErrNoGraph) {
		fmt.Fprintf(progress, "%s is not written: %v\n", f.dot, err)
	} else {
		errs = append(errs, err)
	}
	if err := writeReport(f.save, report.WriteCounterexample); !errors.Is(err, core.ErrNoCounterexample) {
		errs = append(errs, err)
	}
	if report.Verdict() == "ok" {
		errs = append(errs, writeReport(f.certificates, report.WriteCertificates))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return statusOf(report.Verdict())
}

// resolve returns nil for a target that is a path.
func resolve(ctx context.Context, target string, links []string) (*core.Composition, error) {
	if _, builtin := builtins[target]; !builtin && !isJoined(target) {
		return nil, nil
	}
	options := link.Options{Composition: target, Links: links}
	if err := addBuiltins(&options); err != nil {
		return nil, err
	}
	return link.Resolve(ctx, options)
}

// isJoined tells modules joined by + from a path that has a + in it, such as tla+/Lock.tla.
func isJoined(target string) bool {
	if !strings.Contains(target, "+") || strings.EqualFold(filepath.Ext(target), ".tla") || filepath.Base(target) == "..." {
		return false
	}
	return !slices.ContainsFunc([]string{target + ".tla", filepath.Join(target, "module.toml")}, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// settle checks the flags that are the command's own, and fills in their defaults.
func (f *checkFlags) settle() (err error) {
	if f.memory == "" {
		// Where the memory cannot be learnt there is no limit.
		system, _ := memlimit.FromSystem()
		if container, err := memlimit.FromCgroup(); err == nil {
			system = min(system, container)
		}
		f.Memory = uint64(memoryShare * float64(system))
	} else if f.Memory, err = humanize.ParseBytes(f.memory); err != nil || f.Memory < leastMemory {
		return fmt.Errorf("--memory %s: want a size of at least %s, such as 500MiB or 4GiB", f.memory, humanize.IBytes(leastMemory))
	}
	if f.Memory > 0 {
		debug.SetMemoryLimit(int64(min(f.Memory, math.MaxInt64)))
	}
	if folder, err := os.UserCacheDir(); err == nil {
		f.Certificates = filepath.Join(folder, "mpcal-link", "certificates")
		f.Cache = cmp.Or(f.Cache, filepath.Join(folder, "mpcal-link", "check"))
	}
	if f.noCache {
		f.Cache = ""
	}
	return nil
}
