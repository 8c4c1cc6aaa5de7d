package main

import (
	"context"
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
	var target link.Target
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
			if err := checkTargetFlags(command, target); err != nil {
				return err
			}
			if job.Nodes, err = lockNodes(command.Context(), target); err != nil {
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
	flags.StringVar(&target.Data, "data", "", "use the cluster whose data folder is `DIR`")
	flags.StringSliceVar(&target.Endpoints, "endpoints", nil, "use the nodes at this comma-separated `LIST` of lock addresses")
	tlsFlags(command, &target.TLS)
	flags.DurationVar(&job.TTL, "ttl", 10*time.Second, "how long the locks outlast a holder that has died")
	flags.DurationVar(&job.Wait, "wait", 0, "give up after waiting this long for others, or at once if 0 (default: never)")
	root.AddCommand(command, &cobra.Command{
		Use: guardCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return locking.Guard() },
	})
}

func lockNodes(ctx context.Context, target link.Target) (nodes []locking.Node, err error) {
	endpoints := target.Endpoints
	config, err := secure.ForCommand(secure.Files(target.TLS), endpoints)
	if err == nil && len(endpoints) == 0 {
		endpoints, err = lockAddressesIn(ctx, target.Data)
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
	composition, doors, err := findDoors(ctx, data, "lock")
	if err != nil {
		return nil, err
	}
	for _, d := range doors {
		if d.address == "" {
			return nil, fmt.Errorf("%s serves no locks; start a cluster that does with: mpcal-link compose raft+lock", composition)
		}
		addresses = append(addresses, d.address)
	}
	return addresses, nil
}
