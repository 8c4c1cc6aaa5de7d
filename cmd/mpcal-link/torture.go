package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/torture"
)

type tortureFlags struct {
	torture.Options
	page string
	json bool
}

func init() {
	var f tortureFlags
	command := &cobra.Command{
		Use:   "torture PROVIDER+kv",
		Short: "Load a cluster while killing, freezing and partitioning it, and check what clients saw",
		Long: `Run a composition as a cluster in a temporary folder, and load it through etcd's API while its processes
are killed and frozen and its network is parted. It needs no root.

The clients' history must be linearizable, and a final read of every key on every node must find all that was
acknowledged. An HTML report shows throughput over time, with the faults marked.

The exit status is 0 if the run passes, 1 if the cluster is at fault, 2 for bad input, and 3 if the run shows too little.`,
		Example: `  mpcal-link torture raft+kv
  mpcal-link torture ./my-provider+kv --nodes 5 --duration 10m --seed 7 --report run.html`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("torture takes one composition, its modules joined by + without spaces, as in: mpcal-link torture raft+kv")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error { return f.run(command, args[0]) },
	}
	flags := command.Flags()
	flags.DurationVar(&f.Faults.Duration, "duration", time.Minute, "how long faults go on")
	flags.IntVar(&f.Clients, "clients", 16, "run `N` clients in all, and at least one at each node")
	flags.Uint64Var(&f.Faults.Seed, "seed", 0, "deal the faults and calls from seed `N` (default a random one)")
	flags.DurationVar(&f.Faults.Timeout, "timeout", 30*time.Second, "how long the cluster may take to serve again after faults")
	clusterFlags(command, &f.Cluster)
	flags.StringVar(&f.page, "report", "torture.html", "write the HTML report to `FILE`, or none if it is empty")
	flags.BoolVar(&f.json, "json", false, "print the result as one JSON object")
	root.AddCommand(command)
}

func (f *tortureFlags) run(command *cobra.Command, composition string) error {
	if err := checkNodes(command.Flags()); err != nil {
		return err
	}
	if !command.Flags().Changed("seed") {
		f.Faults.Seed = rand.Uint64N(1_000_000)
	}
	f.Cluster.Composition, f.Cluster.Out = composition, command.ErrOrStderr()
	if err := errors.Join(f.checkPage(), addBuiltins(&f.Cluster)); err != nil {
		return err
	}
	ctx, stop := interruptible(command, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // piped into `head`, the run must still reach its clean-up

	report, err := torture.Run(ctx, f.Options)
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(command.ErrOrStderr(), "interrupted")
		return incomplete
	} else if err != nil {
		return err
	}
	unwritten := f.writePage(report)
	if f.json {
		encoder := json.NewEncoder(command.OutOrStdout())
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(report)
	} else {
		_, err = fmt.Fprint(command.OutOrStdout(), report)
	}
	// A fault of the cluster matters more than one of the output.
	if err = errors.Join(err, unwritten); err != nil && report.Verdict == "ok" {
		return err
	} else if err != nil {
		fmt.Fprintln(command.ErrOrStderr(), err)
	}
	return statusOf(report.Verdict)
}

// checkPage finds a bad path before the run, and leaves an earlier report as it is.
func (f *tortureFlags) checkPage() error {
	if f.page == "" {
		return nil
	}
	if kind := strings.ToLower(filepath.Ext(f.page)); kind != ".html" && kind != ".htm" {
		return fmt.Errorf("--report names a file to write, which must end in .html, and %s does not", f.page)
	}
	_, absent := os.Lstat(f.page)
	file, err := os.OpenFile(f.page, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	if absent != nil {
		defer os.Remove(f.page)
	}
	return file.Close()
}

func (f *tortureFlags) writePage(report *torture.Report) error {
	if f.page == "" {
		return nil
	}
	var page bytes.Buffer
	err := report.WriteHTML(&page)
	if err == nil {
		err = os.WriteFile(f.page, page.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	report.Page = f.page
	return nil
}
