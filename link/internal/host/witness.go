package host

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/internal/ledger"
	"github.com/mpcal-link/mpcal-link/internal/wait"
	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
)

const (
	retellPause = 250 * time.Millisecond
	// lastWordLimit is how long a parent that is stopping goes on with a call to another node.
	lastWordLimit = time.Second
)

// witness is a parent that confirms its child's deaths to the perfect failure detectors of the other nodes.
// A host is one for each plugin, and compose for each host.
type witness struct {
	config  Config
	modules []plan.Module // those that die with the child
	log     zerolog.Logger
	hosts   health.Client

	telling  sync.WaitGroup
	outdated context.CancelFunc // of the last news, which the next includes
}

// confirm follows the child's end, and precedes its next start. It tells each other node again and again,
// in the background, until that has heard or ctx ends.
func (w *witness) confirm(ctx context.Context) {
	c, hosts := w.config, w.hosts
	news := health.Deaths{Cluster: c.Cluster, ID: c.Node, Tallies: map[string]ledger.Tally{}}
	for _, module := range w.modules {
		for _, detector := range module.Description.PerfectDetectors {
			// The lock also covers the plugin of a dead host, which is not this process's child.
			file, err := ledger.Open(datadir.ModuleDir(c.Data, c.Node, module.Name()), detector, len(c.Nodes))
			if err != nil {
				w.log.Warn().Err(err).Msgf("cannot confirm the death of %s", module.Name())
				continue
			}
			file.Close()
			news.Tallies[health.DetectorKey(module.Name(), detector)] = file.Tally.Died(c.Node)
		}
	}
	if len(news.Tallies) == 0 {
		return
	}
	if w.outdated != nil {
		w.outdated()
	}
	ctx, w.outdated = context.WithCancel(ctx)
	for i, addresses := range c.Nodes {
		if i+1 != c.Node {
			w.telling.Go(func() { tell(ctx, hosts, addresses[layout.HTTP], news) })
		}
	}
}

func tell(ctx context.Context, hosts health.Client, address string, news health.Deaths) {
	calls, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastWordLimit, hangUp) })()
	for hosts.TellDeaths(calls, address, news) != nil {
		if !wait.For(ctx, retellPause) {
			return
		}
	}
}
