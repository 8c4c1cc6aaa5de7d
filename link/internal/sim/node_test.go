package sim

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/rtv1"
	"github.com/mpcal-link/mpcal-link/internal/world"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/link/internal/relay"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// composition is a provider under a consumer, and how to try them.
type composition struct {
	plan.Plan
	code     []world.Module[rtv1.Value]
	workload func(*run) workload
	sizes    []int
	// settings are the values to draw from, beside its default, for each setting that a module has.
	settings map[string][]string
	// periods are those of the timers that stand in for hand-written resources.
	periods map[string]time.Duration
	// inSync is for a provider that can replace a node only while another that is in sync keeps running.
	inSync func(*node) bool
	sights []sight // beyond those of any composition

	mu       sync.Mutex
	monitors map[int][]*core.Monitor // idle ones, by the size of their cluster, since each takes long to make
}

// The modules of a composition, by index.
const (
	provider = iota
	consumer
)

func (c *composition) of(modules ...core.Module) *composition {
	for _, module := range modules {
		server := core.Embed(module, io.Discard)
		description, _ := server.Describe(context.Background(), &pluginv1.DescribeRequest{})
		c.Modules = append(c.Modules, plan.Module{Description: description})
		c.code = append(c.code, server.(world.Module[rtv1.Value]))
	}
	c.Links = []plan.Link{{Provider: plan.End{Module: provider}, Consumer: plan.End{Module: consumer}}}
	c.monitors = map[int][]*core.Monitor{}
	return c
}

func (c *composition) replaceable() bool {
	return !slices.ContainsFunc(c.Modules, func(m plan.Module) bool { return !m.Description.Replaceable })
}

func (c *composition) borrowMonitor(size int) *core.Monitor {
	c.mu.Lock()
	defer c.mu.Unlock()
	if idle := c.monitors[size]; len(idle) > 0 {
		c.monitors[size] = idle[1:]
		return idle[0]
	}
	monitor, err := core.NewMonitor(c.Modules[consumer].Description.Ports[0], size)
	if err != nil {
		panic(err)
	}
	return monitor
}

// node is a machine, with its host.
type node struct {
	*run
	id         int
	generation int64
	monitor    *core.Monitor
	relay      *relay.Relay // nil while the host is down
	slots      []*slot
}

// slot is one module of a node, through all its lives.
type slot struct {
	*node
	plan.Module
	index int
	disk  *disk
	life  *life // nil while it is down
}

func (n *node) String() string { return fmt.Sprint(n.id) }
func (s *slot) String() string { return fmt.Sprintf("%d %s", s.id, s.Description.Name) }

func (r *run) build() {
	size, modules := r.size, slices.Clone(r.Modules)
	for i := range modules {
		settings := maps.Clone(modules[i].Description.Settings)
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			if choices := r.settings[name]; choices != nil {
				settings[name] = pick(r, append([]string{settings[name]}, choices...)...)
			}
		}
		modules[i].Settings = settings
		r.note(r, "%s on %d nodes with %v", modules[i].Name(), size, settings)
	}
	r.forecast()
	r.cuts, r.arrivals = map[route]cut{}, map[channel]time.Duration{}
	for id := 1; id <= size; id++ {
		n := &node{run: r, id: id, monitor: r.borrowMonitor(size)}
		for i, module := range modules {
			n.slots = append(n.slots, &slot{node: n, Module: module, index: i, disk: newDisk()})
		}
		r.nodes = append(r.nodes, n)
		r.after(r.between(time.Millisecond, 50*time.Millisecond), n.boot)
	}
}

func (r *run) dismantle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, n := range r.nodes {
		r.monitors[len(r.nodes)] = append(r.monitors[len(r.nodes)], n.monitor)
	}
}

// boot starts whatever is down.
func (n *node) boot() {
	if n.relay == nil {
		n.monitor.Reset()
		n.relay = relay.New(&n.Plan, []relay.Monitor{n.monitor}, 1)
	}
	for _, s := range n.slots {
		s.start()
	}
}

func (s *slot) link() *relay.Module { return s.relay.Module(s.index) }

// report returns a field of the provider's status, or "".
func (n *node) report(field string) string {
	if n.relay == nil {
		return ""
	}
	return n.slots[provider].link().Report()[field]
}

// relayFrame is the host's reading of a plugin.
func (s *slot) relayFrame(frame *pluginv1.PluginFrame) {
	if frame.Report != nil {
		s.note(s, "reports %v", frame.Report.Fields)
		s.watchLeader(frame.Report.Fields["leader"])
	}
	for _, parcel := range frame.Parcels {
		var events pluginv1.Events
		if err := proto.Unmarshal(parcel.GetEvents(), &events); err != nil {
			s.fail("%s sent a malformed parcel: %w", s, err)
		}
		for _, event := range events.Events {
			s.watchEvent(event)
		}
	}
	if err := s.link().Accept(frame); err != nil {
		s.fail("node %s: %w", s, err)
	}
	s.wakeReaders()
}

func (n *node) wakeReaders() {
	for _, s := range n.slots {
		if s.life != nil && len(s.link().Waiting()) > 0 {
			s.life.wake(n.now)
		}
	}
}

func (r *run) watchLeader(leader string) {
	if leader == "" || leader == "0" {
		return
	}
	if r.leader != "" && r.leader != leader {
		r.seen[sawElection]++
	}
	r.leader = leader
}

// watchEvent checks the part of TotalOrder that no one node's monitor can: that all nodes agree.
func (s *slot) watchEvent(event *pluginv1.Event) {
	s.noteBytes(s, []byte(event.Name), func() string { return s.showEvent(event) })
	switch event.Name {
	case "Checkpoint":
		s.seen[sawCheckpoint]++
	case "Restore":
		s.seen[sawRestore]++
	case "Accept":
		index, command := event.Arguments[0].GetInteger(), string(event.Arguments[1].GetOpaque())
		if earlier, known := s.accepted[index]; known && earlier != command {
			s.fail("%s has accepted another command at index %d than was accepted there before", s, index)
		}
		s.accepted[index] = command
	}
}

func (s *slot) showEvent(event *pluginv1.Event) string {
	var arguments []string
	for _, argument := range event.Arguments {
		switch kind := argument.Kind.(type) {
		case *pluginv1.Argument_Integer:
			arguments = append(arguments, fmt.Sprint(kind.Integer))
		case *pluginv1.Argument_Blob:
			arguments = append(arguments, fmt.Sprintf("blob %.4x", kind.Blob.Sha256))
		default:
			arguments = append(arguments, s.show(slices.Concat(argument.GetOpaque(), argument.GetValue())))
		}
	}
	return fmt.Sprintf("%s(%s)", event.Name, strings.Join(arguments, ", "))
}

func (s *slot) show(encoded []byte) string {
	v, err := s.code[s.index].Decode(encoded)
	if err != nil {
		return fmt.Sprintf("%d bytes", len(encoded))
	}
	return fmt.Sprintf("%.2000s", v)
}
