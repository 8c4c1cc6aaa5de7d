package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/locking"
	"github.com/mpcal-link/mpcal-link/internal/secure"
	"github.com/mpcal-link/mpcal-link/link"
)

// guardCommand is the hidden command by which lock runs this binary again.
const guardCommand = "run-guard"

func init() {
	var job locking.Job
	var data string
	var endpoints []string
	var files link.TLS
	command := &cobra.Command{
		Use:   "lock [flags] NAME... -- COMMAND [ARG...]",
		Short: "Run a command while holding locks of a cluster such as raft+lock",
		Long: `Run a command while holding locks of a cluster such as raft+lock.

It waits its turn for all the locks at once, and gives the command their fencing token in MPCAL_LINK_TOKEN.
If it cannot renew the lease, it stops the command before another can be granted them.
With neither --data nor --endpoints, it finds the cluster that runs under ./mpcal-link-data.

The exit status is the command's, or 1 if the locks were not granted, 2 for bad input, and 3 if they were lost.`,
		Example: `  mpcal-link lock backup -- tar cf out.tar data
  mpcal-link lock --wait 0 --ttl 30s db cache -- ./migrate`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			given, dash := command.Flags().Changed, command.ArgsLenAtDash()
			switch {
			case dash < 1 || dash == len(args):
				return errors.New("give the names of the locks, then --, then the command, as in: mpcal-link lock backup -- tar cf out.tar data")
			case given("data") && given("endpoints"):
				return errors.New("give --data or --endpoints, not both")
			case given("data") && data == "", given("endpoints") && len(endpoints) == 0:
				return errors.New("--data and --endpoints cannot be empty")
			case job.TTL < time.Second || job.TTL > time.Hour:
				return fmt.Errorf("--ttl must be from 1s to 1h, not %v", job.TTL)
			case job.Wait < 0:
				return fmt.Errorf("--wait cannot be negative, as %v is", job.Wait)
			case !given("wait"):
				job.Wait = math.MaxInt64 / 2
			}
			if _, err := exec.LookPath(args[dash]); err != nil {
				return err
			}
			job.Locks, job.Command = args[:dash], exec.Command(args[dash], args[dash+1:]...)
			job.Command.Stdin, job.Command.Stdout, job.Command.Stderr = os.Stdin, os.Stdout, os.Stderr
			if err := checkPaths(command, "cacert", "cert", "key"); err != nil {
				return err
			}
			if job.Nodes, err = lockNodes(command.Context(), data, endpoints, files); err != nil {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			job.Guard = []string{self, guardCommand}
			status, err := job.Run()
			if err != nil {
				return err
			}
			return exitStatus(status)
		},
	}
	flags := command.Flags()
	flags.StringVar(&data, "data", "", "use the cluster whose data folder is `DIR`")
	flags.StringSliceVar(&endpoints, "endpoints", nil, "use the nodes at this comma-separated `LIST` of lock addresses")
	tlsFlags(command, &files)
	flags.DurationVar(&job.TTL, "ttl", 10*time.Second, "how long the locks outlast a holder that has died")
	flags.DurationVar(&job.Wait, "wait", 0, "give up after waiting this long for others, or at once if 0 (default: never)")
	root.AddCommand(command, &cobra.Command{
		Use: guardCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return locking.Guard() },
	})
}

func lockNodes(ctx context.Context, data string, endpoints []string, files link.TLS) (nodes []locking.Node, err error) {
	config, err := secure.ForCommand(secure.Files(files), endpoints)
	if err == nil && len(endpoints) == 0 {
		endpoints, err = lockAddressesIn(ctx, data)
	}
	if err != nil {
		return nil, err
	}
	for _, endpoint := range endpoints {
		address, err := secure.Address(endpoint, "lock")
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, locking.NodeAt(address, config))
	}
	return nodes, nil
}

func lockAddressesIn(ctx context.Context, data string) (addresses []string, err error) {
	health, err := link.Status(ctx, link.Target{Data: data})
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(health)
	if err != nil {
		return nil, err
	}
	var status struct {
		Composition, Error string
		Nodes              []struct{ Lock string }
	}
	if err := json.Unmarshal(text, &status); err != nil {
		return nil, err
	}
	if status.Error != "" {
		return nil, errors.New(status.Error)
	}
	for _, node := range status.Nodes {
		if node.Lock == "" {
			return nil, fmt.Errorf("%s serves no locks; start a cluster that does with: mpcal-link compose raft+lock", status.Composition)
		}
		addresses = append(addresses, node.Lock)
	}
	return addresses, nil
}
