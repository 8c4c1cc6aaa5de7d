package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/bench"
)

// benchIncomplete is the exit status of a benchmark that was interrupted.
const benchIncomplete exitStatus = 3

func init() {
	options := bench.Options{Composition: "raft+kv"}
	var asJSON bool
	command := &cobra.Command{
		Use:   "bench [COMPOSITION]",
		Short: "Measure a composition (default raft+kv) against a real etcd cluster",
		Long: `Start a 3-node cluster of the composition (default raft+kv) and a 3-node etcd cluster in a
temporary folder, and drive them in turns with the same client: half linearizable reads and
half writes, over 1,000 keys (zipfian) with 100-byte values.

Both clusters sync to the disk that holds the temporary folder; set TMPDIR to choose it.`,
		Example: "  mpcal-link bench\n  mpcal-link bench raft+kv --clients 1,64,256 --json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				options.Composition = args[0]
			}
			return runBench(cmd, options, asJSON)
		},
	}
	flags := command.Flags()
	flags.IntSliceVar(&options.Clients, "clients", []int{64}, "concurrent clients; a list gives one comparison for each")
	flags.IntVar(&options.Rounds, "rounds", 5, "turns that each cluster takes")
	flags.DurationVar(&options.Duration, "duration", 3*time.Second, "length of one turn")
	flags.BoolVar(&options.Fuse, "fuse", false, "run each node's modules in one process")
	flags.StringVar(&options.Etcd, "etcd", "etcd", "the etcd server to compare with: a path, or a name on PATH")
	flags.BoolVar(&asJSON, "json", false, "print the results as one JSON object")
	root.AddCommand(command)
}

func runBench(cmd *cobra.Command, options bench.Options, asJSON bool) (err error) {
	if options.Binary, err = os.Executable(); err != nil {
		return err
	}
	options.Progress = cmd.ErrOrStderr()
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Piped into `head`, the run must still reach its clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	report, err := bench.Run(ctx, options)
	switch {
	case ctx.Err() != nil:
		fmt.Fprintln(options.Progress, "interrupted")
		return benchIncomplete
	case err != nil:
		return err
	case asJSON:
		return json.NewEncoder(cmd.OutOrStdout()).Encode(report)
	}
	return report.WriteText(cmd.OutOrStdout())
}
