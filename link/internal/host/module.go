package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/child"
	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/launch"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/link/internal/relay"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// module is one module of a node, through all the lives of its plugin.
type module struct {
	plan.Module
	node  *node
	relay *relay.Module
	log   zerolog.Logger
	fused *core.Module // nil if it has a process of its own

	mu       sync.Mutex
	plugin   *launch.Plugin // nil while it is down
	ready    chan struct{}  // closed while it has started
	started  bool
	restarts int
	running  string // the source hash of the latest life
}

func (m *module) keep(ctx context.Context) error {
	policy := child.Policy{What: m.Name(), First: 50 * time.Millisecond, Latest: 2 * time.Second, Steady: 10 * time.Second, Tries: 6}
	parent := witness{config: m.node.Config, modules: []plan.Module{m.Module}, log: m.log, hosts: m.node.hosts}
	return policy.Keep(ctx, m.log, func() (child.Outcome, error) {
		outcome, err := m.live(ctx)
		if ctx.Err() == nil {
			parent.confirm(ctx)
			return outcome, err
		}
		// A signal to the whole process group may stop the module before the host has asked.
		if outcome == child.Started && !errors.Is(err, errReturned) {
			m.log.Warn().Err(err).Msgf("%s did not stop cleanly", m.Name())
		}
		return outcome, nil
	})
}

func (m *module) live(ctx context.Context) (child.Outcome, error) {
	start, files := m.startMessage()
	if _, err := os.Stat(start.Dir); errors.Is(err, os.ErrNotExist) {
		return child.Hopeless, fmt.Errorf("%s has gone, and a node cannot safely run without its data; "+
			"move the rest of the node's folder away, and compose again with --replace %d", start.Dir, start.Node)
	}
	plugin, err := m.launch(ctx, files)
	if err != nil {
		return child.NeverStarted, err
	}
	if err := m.checkUnchanged(plugin.Description); err != nil {
		plugin.Close()
		return child.Hopeless, err
	}
	m.mu.Lock()
	m.plugin, m.running = plugin, plugin.Description.SourceHash
	m.mu.Unlock()

	err = m.converse(ctx, plugin, start)

	outcome := child.NeverStarted
	m.mu.Lock()
	if m.started {
		outcome, m.ready = child.Started, make(chan struct{})
	}
	m.plugin, m.started = nil, false
	m.restarts++
	m.mu.Unlock()

	if isBreach(err) {
		// Whatever it has stored may be as wrong as what it sent, so another life is no cure.
		outcome = child.Hopeless
		m.log.Error().Msg(err.Error())
	}
	plugin.Close()
	if errors.Is(err, errDied) {
		err = plugin.Exit()
	}
	return outcome, err
}

func (m *module) launch(ctx context.Context, files []*os.File) (*launch.Plugin, error) {
	if m.fused != nil {
		return launch.Embed(ctx, *m.fused, files, m.log)
	}
	return launch.Start(ctx, m.Command, files, m.log)
}

// checkUnchanged guards against a plugin that was rebuilt since compose wired it.
func (m *module) checkUnchanged(now *pluginv1.Description) error {
	shape := func(d *pluginv1.Description) *pluginv1.Description {
		return &pluginv1.Description{Name: d.Name, Ports: d.Ports, Listeners: d.Listeners, PerfectDetectors: d.PerfectDetectors}
	}
	anyValue := func(string, string) bool { return true }
	if !proto.Equal(shape(now), shape(m.Description)) || !maps.EqualFunc(now.Settings, m.Settings, anyValue) {
		return fmt.Errorf("%s has changed its ports, listeners or settings since compose started; run compose again", m.Command[0])
	}
	if m.node.Security.On() && !now.ObeysTls {
		return fmt.Errorf("%s has been replaced by a plugin that would listen without TLS", m.Command[0])
	}
	if now.SourceHash != m.Description.SourceHash {
		if !m.node.Plan.Unchecked {
			return fmt.Errorf("%s has been rebuilt since compose matched it to a certificate; run compose again", m.Command[0])
		}
		m.log.Warn().Msgf("%s has been rebuilt since compose started", m.Name())
	}
	return nil
}

// startMessage returns all of Start but the streams, and the files that the plugin inherits.
func (m *module) startMessage() (*pluginv1.Start, []*os.File) {
	n := m.node
	start := &pluginv1.Start{
		Node: uint32(n.Node), Cluster: n.Cluster, Dir: datadir.ModuleDir(n.Data, n.Node, m.Name()),
		RecordDir: n.recordDir(m.Name()), Settings: m.Settings, Descriptors: map[string]uint32{},
		Generation: n.Incarnations[n.Node].Generation, Tls: n.Security.message(),
	}
	for i, addresses := range n.Nodes {
		visible := n.Clients(i + 1)
		visible[layout.HTTP] = addresses[layout.HTTP]
		for _, listener := range m.Description.Listeners {
			visible[listener.Name] = addresses[layout.Key(m.Module, listener)]
		}
		start.Nodes = append(start.Nodes, &pluginv1.Addresses{Listeners: visible})
	}
	var files []*os.File
	for i, listener := range m.Description.Listeners {
		start.Descriptors[listener.Name] = uint32(launch.FirstInherited + i)
		files = append(files, n.sockets[layout.Key(m.Module, listener)])
	}
	return start, append(files, n.lock)
}

func (m *module) markStarted() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.started {
		m.started = true
		close(m.ready)
	}
}

func (m *module) isUp() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.started
}

func (m *module) build() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.running
}

func (m *module) awaitStart(ctx context.Context) (*launch.Plugin, error) {
	m.mu.Lock()
	ready := m.ready
	m.mu.Unlock()
	select {
	case <-ready:
	case <-ctx.Done():
		return nil, errors.New("it has not started")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.plugin == nil {
		return nil, errDied
	}
	return m.plugin, nil
}

// probe waits for the module to start, and then asks it to show that it serves.
func (m *module) probe(ctx context.Context) error {
	plugin, err := m.awaitStart(ctx)
	if err != nil {
		return err
	}
	if _, err = plugin.Probe(ctx, &pluginv1.ProbeRequest{}); err == nil {
		return nil
	}
	if deadline, _ := ctx.Deadline(); !time.Now().Before(deadline) {
		return fmt.Errorf("it served no request within %v", health.ProbeLimit)
	}
	return errors.New(status.Convert(err).Message())
}

func (m *module) health() health.Module {
	m.mu.Lock()
	defer m.mu.Unlock()
	h := health.Module{Name: m.Name(), Assurance: m.node.Plan.Assurance(m.Module), Build: m.running, Restarts: m.restarts, Report: map[string]string{}}
	maps.Copy(h.Report, m.relay.Report())
	if m.plugin != nil {
		h.PID = m.plugin.PID()
	}
	return h
}
