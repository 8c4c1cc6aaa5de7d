package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/bench"
)

func init() {
	var options bench.Options
	experiment := bench.Experiment{Composition: "raft+kv"}
	var asJSON bool
	var out string
	command := &cobra.Command{
		Use:   "bench [COMPOSITION]",
		Short: "Measure compositions against etcd, Redis or each other",
		Long: `Start a cluster of the composition (default raft+kv) and one of its peer in temporary folders, and
drive them in turns with the same client. etcd and redis-server are found on PATH.

With no composition and none of --against, --workloads, --clients, --nodes and --fuse, it runs
the whole suite, which takes about 7 minutes.

Both clusters sync to the disk that holds the temporary folder; set TMPDIR to choose it.`,
		Example: `  mpcal-link bench --out results
  mpcal-link bench raft+kv --workloads A,C --clients 1,64 --rounds 3
  mpcal-link bench pb+kv --against redis
  mpcal-link bench crdt+sets --workloads sets --nodes 3,5,7`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				experiment.Composition = args[0]
			}
			options.Experiments = bench.Suite()
			if len(args) == 1 || slices.ContainsFunc([]string{"against", "workloads", "clients", "nodes", "fuse"}, cmd.Flags().Changed) {
				options.Experiments = []bench.Experiment{experiment}
			}
			return runBench(cmd, options, asJSON, out)
		},
	}
	flags := command.Flags()
	flags.StringVar(&experiment.Against, "against", "", "the peer: etcd (the default), redis, fused (the composition's fused form) or another composition")
	flags.StringSliceVar(&experiment.Workloads, "workloads", []string{"A"}, "any of YCSB's A, B, C, D and F, and failover; or sets")
	flags.IntSliceVar(&experiment.Clients, "clients", []int{64}, "concurrent clients; a list gives one comparison for each")
	flags.IntSliceVar(&experiment.Nodes, "nodes", []int{3}, "nodes in each cluster; a list gives one comparison for each")
	flags.BoolVar(&experiment.Fuse, "fuse", false, "run each node's modules in one process")
	flags.IntVar(&options.Rounds, "rounds", 5, "turns that each cluster takes")
	flags.DurationVar(&options.Duration, "duration", 2*time.Second, "length of one turn")
	flags.BoolVar(&asJSON, "json", false, "print the results as one JSON object")
	flags.StringVar(&out, "out", "", "also write the tables, the JSON and SVG charts into `DIR`")
	root.AddCommand(command)
}

func runBench(cmd *cobra.Command, options bench.Options, asJSON bool, out string) (err error) {
	if err := options.Validate(); err != nil {
		return err
	}
	if out != "" {
		if err := os.MkdirAll(out, 0o777); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
	}
	if options.Binary, err = os.Executable(); err != nil {
		return err
	}
	options.Progress = cmd.ErrOrStderr()
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Piped into `head`, the run must still reach its clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	report, err := bench.Run(ctx, options)
	interrupted := ctx.Err() != nil
	if interrupted {
		err = nil
	}
	// What was finished is worth having, even if the run was not.
	if !report.Empty() {
		write := report.WriteText
		if asJSON {
			write = report.WriteJSON
		}
		if out != "" {
			err = errors.Join(err, report.Save(out))
		}
		err = errors.Join(err, write(cmd.OutOrStdout()))
	}
	if interrupted && err == nil {
		fmt.Fprintln(options.Progress, "interrupted")
		return incomplete
	}
	return err
}
