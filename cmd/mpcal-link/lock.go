package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/locking"
	"github.com/mpcal-link/mpcal-link/link"
)

// guardCommand is the hidden command by which lock runs this binary again.
const guardCommand = "run-guard"

func init() {
	var job locking.Job
	var data string
	var endpoints []string
	command := &cobra.Command{
		Use:   "lock [flags] NAME... -- COMMAND [ARG...]",
		Short: "Run a command while holding locks of a cluster such as raft+lock",
		Long: `Run a command while holding locks of a cluster such as raft+lock.

It waits its turn for all the locks at once, and gives the command their fencing token in MPCAL_LINK_TOKEN.
If it cannot renew the lease, it stops the command before another can be granted them.
With neither --data nor --endpoints, it finds the cluster that runs under ./mpcal-link-data.

The exit status is the command's, or 1 if the locks were not granted, 2 for bad input, and 3 if they were lost.`,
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
			if given("endpoints") {
				job.Nodes, err = lockNodesAt(endpoints)
			} else {
				job.Nodes, err = lockNodesIn(command.Context(), data)
			}
			if err != nil {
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
	flags.DurationVar(&job.TTL, "ttl", 10*time.Second, "how long the locks outlast a holder that has died")
	flags.DurationVar(&job.Wait, "wait", 0, "give up after waiting this long for others, or at once if 0 (default: never)")
	root.AddCommand(command, &cobra.Command{
		Use: guardCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return locking.Guard() },
	})
}

func lockNodesAt(endpoints []string) (nodes []locking.Node, err error) {
	for _, endpoint := range endpoints {
		address := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(endpoint), "http://"), "/")
		_, port, _ := net.SplitHostPort(address)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(address, "/?#@ ") {
			return nil, fmt.Errorf("--endpoints: want a node's lock address as HOST:PORT, not %q", endpoint)
		}
		nodes = append(nodes, locking.Node(address))
	}
	return nodes, nil
}

func lockNodesIn(ctx context.Context, data string) (nodes []locking.Node, err error) {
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
		Nodes              []struct{ Lock locking.Node }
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
		nodes = append(nodes, node.Lock)
	}
	return nodes, nil
}
