package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/internal/shell"
	"github.com/mpcal-link/mpcal-link/link/internal/backup"
	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/launch"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/logs"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
)

const (
	// reviveLimit is how long a stopped cluster has to serve again.
	reviveLimit = time.Minute
	staleHint   = "--stale saves what is stored there, which may lack the last writes"
)

// lastRun falls back on the identity for a folder that does not say how it was composed.
func lastRun(folder string, identity datadir.Identity) datadir.Run {
	run := datadir.LastRun(folder)
	run.Composition = cmp.Or(run.Composition, identity.Composition)
	return run
}

func allBuiltin(composition string, builtins map[string][]string) bool {
	return !slices.ContainsFunc(strings.Split(composition, "+"), func(part string) bool { return builtins[part] == nil })
}

func saveStopped(ctx context.Context, draft *backup.Draft, identity datadir.Identity, stale bool, given Options) (none backup.Summary, err error) {
	if identity.Node != 0 && !stale {
		return none, fmt.Errorf("%s holds only node %d of the cluster %q; start the cluster and save from that, or else %s",
			given.Data, identity.Node, identity.Name, staleHint)
	}
	last := lastRun(given.Data, identity)
	// A folder may come from anywhere, so it does not get to choose a program to run.
	if given.Composition == "" && !allBuiltin(last.Composition, given.Builtins) {
		return none, fmt.Errorf("the cluster in %s is stopped, and has modules that are not built in; name them, as in %s",
			given.Data, shell.Words("--compose", last.Composition))
	}
	c := &cluster{options: Options{
		Composition: cmp.Or(given.Composition, last.Composition), Set: last.Set, Data: given.Data, Nodes: identity.Nodes,
		Unchecked: true, HostCommand: given.HostCommand, Builtins: given.Builtins, Out: io.Discard, sealed: last.PeerTLS.Cert != "",
	}}
	if len(identity.Links) > 1 { // one link can be made in only one way
		c.options.Links = identity.Links
	}
	if err := c.resolve(ctx); err != nil {
		return none, err
	}
	if name := c.config.Plan.Name(); name != identity.Composition {
		return none, fmt.Errorf("--compose: %s belongs to the composition %s, not %s", given.Data, identity.Composition, name)
	}
	defer c.release()
	log := logs.New(given.Log).Level(zerolog.WarnLevel)
	if stale {
		return c.saveStored(ctx, draft, identity, log)
	}
	return c.saveRevived(ctx, draft, log)
}

// saveRevived runs the cluster on free ports. After a crash, only the providers' logs hold the last acknowledged writes.
func (c *cluster) saveRevived(ctx context.Context, draft *backup.Draft, log zerolog.Logger) (summary backup.Summary, err error) {
	cannotRun := func(cause error) error {
		return fmt.Errorf("cannot run the stopped cluster to bring it up to date: %w; %s", cause, staleHint)
	}
	if err := c.acquire(ctx); err != nil {
		return summary, cannotRun(err)
	}
	ctx, stop := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		stop(c.run(ctx, log))
	}()
	defer func() {
		stop(nil)
		<-ended
	}()
	starting, cancel := context.WithTimeoutCause(ctx, reviveLimit, fmt.Errorf("it did not serve within %v", reviveLimit))
	defer cancel()
	if !c.awaitServing(starting, zerolog.Nop()) {
		return summary, cannotRun(context.Cause(starting))
	}
	var nodes []health.Node
	for _, node := range c.localNodes() {
		nodes = append(nodes, health.Node{ID: node, HTTP: c.layout.Nodes[node-1][layout.HTTP], Serving: true})
	}
	return saveLive(ctx, draft, c.caller, nodes)
}

func (c *cluster) saveStored(ctx context.Context, draft *backup.Draft, identity datadir.Identity, log zerolog.Logger) (none backup.Summary, err error) {
	if c.folder, err = datadir.Lock(c.options.Data); err != nil {
		return none, err
	}
	header := backup.Header{Composition: identity.Composition, Cluster: identity.Cluster, Saved: time.Now().UTC()}
	var data []io.Reader
	for _, module := range c.config.Plan.Modules {
		if !module.IsBackedUp() {
			continue
		}
		plugin, err := c.startIdle(ctx, module)
		if err != nil {
			return none, fmt.Errorf("cannot run %s: %w", module.Name(), err)
		}
		defer plugin.Close()
		node, dump, err := c.furthest(ctx, plugin, module, identity.LocalNodes(), log)
		if err != nil {
			return none, fmt.Errorf("cannot save %s: %w", module.Name(), err)
		}
		header.Modules, data = append(header.Modules, backup.Module{Name: module.Name(), Node: node, Index: dump.Index}), append(data, dump)
	}
	summary, err := draft.Fill(func(w io.Writer) error { return backup.Write(w, header, data) })
	if err != nil {
		return none, fmt.Errorf("cannot save from %s: %w", c.options.Data, err)
	}
	return summary, nil
}

// furthest returns the data of the node that has applied the most, among those whose data can be opened.
func (c *cluster) furthest(ctx context.Context, plugin *launch.Plugin, module plan.Module, nodes []int, log zerolog.Logger) (best int, data launch.Dump, err error) {
	for _, node := range nodes {
		dump, err := plugin.Save(ctx, datadir.ModuleDir(c.config.Data, node, module.Name()))
		switch {
		case errors.Is(err, launch.ErrNoBackup) || ctx.Err() != nil:
			return 0, data, cmp.Or(err, ctx.Err())
		case err != nil:
			log.Warn().Int("node", node).Str("module", module.Name()).Err(err).Msg("its data cannot be read, and is passed over")
		case best == 0 || dump.Index > data.Index:
			best, data = node, dump
		}
	}
	if best == 0 {
		return 0, data, errors.New("no node's data can be read")
	}
	return best, data, nil
}
