package link

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/internal/shell"
	"github.com/mpcal-link/mpcal-link/internal/wait"
	"github.com/mpcal-link/mpcal-link/link/internal/host"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/logs"
)

// Compose runs a cluster, or one node of it, until ctx ends. It returns once every process has ended.
// It fails on bad input, with a Refusal if a check does not pass, if a node cannot start, or if in the end no node is left that can run.
func Compose(ctx context.Context, options Options) error {
	c := &cluster{options: options}
	defer c.release()
	err := c.resolve(ctx)
	if err == nil {
		err = c.readBackup()
	}
	if err == nil {
		err = c.admit(ctx)
	}
	if err == nil {
		err = c.acquire(ctx)
	}
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	fmt.Fprintf(options.Out, "data    %s\n%s%s", c.options.Data, c.assured, c.needs())
	fmt.Fprint(options.Out, c.restoring, c.replaced(), c.secured())
	log := logs.New(options.Log)
	if len(c.unprotected) > 0 {
		log.Warn().Strs("addresses", c.unprotected).Msg("listening beyond loopback with no encryption or authentication; keep these on a private network")
	}
	return c.run(ctx, log)
}

// needs says which modules wait for a silent node, however long it takes.
func (c *cluster) needs() (text string) {
	for _, module := range c.config.Plan.Modules {
		if len(module.Description.PerfectDetectors) > 0 {
			text += fmt.Sprintf("needs   a perfect failure detector for %s: it waits for a lost or cut-off machine until `mpcal-link failover NODE`\n", module.Name())
		}
	}
	return text
}

// localNodes lists the nodes that run on this machine.
func (c *cluster) localNodes() []int { return slices.Sorted(maps.Keys(c.layout.Sockets)) }

func (c *cluster) run(ctx context.Context, log zerolog.Logger) error {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	nodes := c.localNodes()
	ended := make(chan error, len(nodes))
	for _, node := range nodes {
		process := host.Process{
			Command: c.options.HostCommand, Config: c.config, Sockets: c.layout.Sockets[node], Lock: c.folder.Lock, Log: log,
			Hosts: c.caller, Apart: c.file != nil,
		}
		process.Config.Node = node
		process.Config.Cores = max(1, runtime.GOMAXPROCS(0)/(len(nodes)*len(c.config.Plan.Modules)))
		tasks.Go(func() {
			ended <- process.Keep(ctx)
			c.layout.CloseNode(node)
			process.Wait()
		})
	}
	serving := make(chan struct{})
	tasks.Go(func() {
		if c.awaitServing(ctx, log) {
			close(serving)
		}
	})

	for left := len(nodes); ; {
		select {
		case <-serving:
			serving = nil
			c.printEndpoints()
		case <-ctx.Done():
			log.Info().Msg("stopping")
			return nil
		case err := <-ended:
			if err == nil {
				continue
			}
			// Once the cluster has served, the other nodes may be a majority that still can.
			if left--; left == 0 || serving != nil {
				return err
			}
			log.Error().Err(err).Msg("a node has stopped for good; the others go on")
		}
	}
}

// awaitServing returns once each local node has passed its probes, or false if ctx ends first.
func (c *cluster) awaitServing(ctx context.Context, log zerolog.Logger) bool {
	const retry, firstComplaint = 20 * time.Millisecond, 5 * time.Second
	began, complaint := time.Now(), firstComplaint
	for _, node := range c.localNodes() {
		for {
			answer, err := c.caller.Ask(ctx, c.layout.Nodes[node-1][layout.HTTP])
			if answer.Serving {
				break
			}
			if err == nil {
				err = errors.New(answer.Error)
			}
			if !wait.For(ctx, min(retry+time.Since(began)/50, time.Second)) {
				return false
			}
			if time.Since(began) > complaint {
				complaint *= 2
				log.Warn().Int("node", node).Err(err).Msg("not serving yet" + c.waitingHint())
			}
		}
	}
	return true
}

func (c *cluster) waitingHint() string {
	if c.file == nil || c.file.Count() == 1 {
		return ""
	}
	return "; are the other nodes of " + c.options.ClusterFile + " running?"
}

func (c *cluster) printEndpoints() {
	var text strings.Builder
	nodes := c.localNodes()
	size := fmt.Sprintf("%d nodes", len(nodes))
	if c.file != nil {
		size = fmt.Sprintf("node %d of %d", nodes[0], c.options.Nodes)
	} else if len(nodes) == 1 {
		size = "1 node"
	}
	fmt.Fprintf(&text, "ready   %s on %s; Ctrl-C stops it\n", c.config.Plan.Name(), size)
	table := tabwriter.NewWriter(&text, 8, 0, 2, ' ', 0)
	for _, node := range nodes {
		fmt.Fprintf(table, "node %d", node)
		for _, key := range slices.Concat(c.config.Keys.Clients, []string{layout.HTTP}) {
			fmt.Fprintf(table, "\t%s %s", key, c.layout.Nodes[node-1][key])
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	for _, module := range c.config.Plan.Modules {
		for _, listener := range module.Description.Listeners {
			if listener.Try != "" && c.config.Security.Clients.Cert == "" { // it would lack the flags for TLS
				address := c.layout.Nodes[nodes[0]-1][layout.Key(module, listener)]
				fmt.Fprintf(&text, "try     %s\n", strings.ReplaceAll(listener.Try, "{address}", shell.Words(address)))
			}
		}
	}
	fmt.Fprint(c.options.Out, text.String())
}
