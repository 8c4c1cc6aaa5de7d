// Package driver runs a compiled spec as a module: it builds the resources that the manifest names,
// and owns the clock, the disk and the sockets that the machine must not touch.
package driver

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Program is a compiled spec with its manifest.
type Program struct {
	Name, SourceHash string
	DefaultNodes     int                    // or 0 for no preference
	Constants        map[string]value.Value // defaults of those that can be set: integers, Booleans and strings
	Bindings         []Binding
	Records          []string          // those that the spec makes, each as its sorted fields
	Sources          map[string]string // the spec and the manifest, by file name
	Backup           *Backup           // nil if it cannot be backed up
	// Configure fixes the constants and checks the assumptions. It returns what starts a node's processes.
	Configure func(*Cluster) func(*Node)
}

// Binding is a stock resource and its options.
type Binding struct {
	Name             string
	Kind             stock.Kind
	Period, Jitter   time.Duration
	Backoff, Timeout time.Duration
	Contract         resource.Contract
	Provides         bool
	Listener, Try    string
	Frontend         func(context.Context, *Handle) error
	Also             []Front  // more front ends of the same requests
	Of               []string // the names of the resources that it looks at
	Global           bool     // its first index is the node
	Open             func(context.Context, Site) (resource.Foreign, error)
}

func (b Binding) traits() stock.Traits {
	traits, _ := stock.Find(b.Kind)
	return traits
}

func (b Binding) hasPort() bool { return b.Contract.Name != "" }

// hasPeers reports whether it listens for itself on other nodes. It does not if a module stands behind it.
func (b Binding) hasPeers() bool { return b.traits().Networked && !b.hasPort() }

// The name of a period's setting is that of its resource, and the others add one of these.
const (
	jitterSuffix  = "-jitter"
	backoffSuffix = "-backoff"
	timeoutSuffix = "-timeout"
)

type durationSetting struct {
	name            string
	fallback, least time.Duration
}

func (b Binding) durations() []durationSetting {
	period := durationSetting{b.Name, b.Period, time.Millisecond}
	switch b.Kind {
	case stock.Timer:
		return []durationSetting{period, {b.Name + jitterSuffix, b.Jitter, 0}, {b.Name + backoffSuffix, b.Backoff, 0}}
	case stock.Detector:
		return []durationSetting{period, {b.Name + timeoutSuffix, b.Timeout, time.Millisecond}}
	case stock.PerfectDetector:
		return []durationSetting{period}
	}
	return nil
}

// Module describes the program to the host.
func (p Program) Module() plug.Module {
	module := plug.Module{Name: p.Name, SourceHash: p.SourceHash, DefaultNodes: p.DefaultNodes, Settings: map[string]string{}, Run: p.run, Simulate: p.simulate}
	for name, v := range p.Constants {
		if module.Settings[name] = v.String(); v.Kind() == value.KindString {
			module.Settings[name] = v.Text()
		}
	}
	for _, b := range p.Bindings {
		switch {
		case b.hasPort():
			module.Ports = append(module.Ports,
				plug.Port{Name: b.Name, Contract: b.Contract.Name, Version: b.Contract.Version, Provides: b.Provides, Files: b.Contract.Files})
		case b.hasPeers():
			module.Listeners = append(module.Listeners, plug.Listener{Name: b.Name, Datagrams: b.Kind == stock.LossyLink})
		case b.Kind == stock.ClientRequests:
			for _, front := range b.fronts() {
				module.Listeners = append(module.Listeners, plug.Listener{Name: front.Listener, Clients: true, Try: front.Try})
			}
		}
		if b.Kind == stock.PerfectDetector {
			module.PerfectDetectors = append(module.PerfectDetectors, b.Name)
		}
		if p.isPaced(b) {
			module.Settings[b.Name+paceSuffix] = strconv.Itoa(defaultPace)
		}
		for _, setting := range b.durations() {
			module.Settings[setting.name] = setting.fallback.String()
		}
	}
	module.Replaceable = p.replaceable()
	if p.Backup != nil {
		module.Archivist = archivist(p)
	}
	module.Check = func(nodes int, settings map[string]string) error {
		_, _, err := p.configure(nodes, 1, settings)
		return err
	}
	return module
}

// replaceable reports whether the checks cover a node that loses its data. To one that stores nothing, that is a crash.
func (p Program) replaceable() bool {
	return slices.ContainsFunc(p.Bindings, func(b Binding) bool { return b.Kind == stock.Generation }) ||
		!slices.ContainsFunc(p.Bindings, func(b Binding) bool { return b.traits().Stored || b.Kind == stock.Own })
}

// Cluster is what is the same on every node.
type Cluster struct {
	count     int
	nodes     value.Value
	id        uint64
	constants map[string]value.Value
	durations map[string]time.Duration
	paces     map[string]int64 // by snapshot
}

// Count returns the number of nodes.
func (c *Cluster) Count() value.Value { return value.Int(int64(c.count)) }

// Nodes returns the set of nodes.
func (c *Cluster) Nodes() value.Value { return c.nodes }

// ID returns a number that tells this cluster from others.
func (c *Cluster) ID() value.Value { return value.Int(int64(c.id)) }

// Constant returns one of Program.Constants, as the user set it.
func (c *Cluster) Constant(name string) value.Value { return c.constants[name] }

func (p Program) configure(count int, id uint64, settings map[string]string) (c *Cluster, start func(*Node), err error) {
	c = &Cluster{count: count, id: id, constants: map[string]value.Value{}, durations: map[string]time.Duration{}, paces: map[string]int64{}}
	c.nodes = value.SortedSet(value.Elements(value.Interval(1, int64(count))))
	for name, fallback := range p.Constants {
		if c.constants[name], err = parseConstant(fallback, settings, name); err != nil {
			return nil, nil, fmt.Errorf("%s=%s: %w", name, settings[name], err)
		}
	}
	for _, b := range p.Bindings {
		for _, setting := range b.durations() {
			if err := c.setDuration(settings, setting.name, setting.fallback, setting.least); err != nil {
				return nil, nil, err
			}
		}
		if name := b.Name + paceSuffix; p.isPaced(b) {
			pace, err := parseConstant(value.Int(defaultPace), settings, name)
			if err != nil || pace.Int() < 1 {
				return nil, nil, fmt.Errorf("%s=%s: expected a number of bytes above 0", name, settings[name])
			}
			c.paces[b.Name] = pace.Int()
		}
		if period, timeout := c.durations[b.Name], c.durations[b.Name+timeoutSuffix]; b.Kind == stock.Detector && timeout < 2*period {
			return nil, nil, fmt.Errorf("%s%s=%s: expected at least two periods of %s", b.Name, timeoutSuffix, timeout, period)
		}
	}
	err = value.Catch(func() { start = p.Configure(c) })
	return c, start, err
}

func (c *Cluster) setDuration(settings map[string]string, name string, d, least time.Duration) (err error) {
	if text, set := settings[name]; set {
		if d, err = time.ParseDuration(text); err != nil || d < least {
			return fmt.Errorf("%s=%s: expected a duration of at least %s, such as 250ms", name, text, least)
		}
	}
	c.durations[name] = d
	return nil
}

func parseConstant(fallback value.Value, settings map[string]string, name string) (value.Value, error) {
	text, set := settings[name]
	switch {
	case !set:
		return fallback, nil
	case fallback.Kind() == value.KindString:
		return value.String(text), nil
	case fallback.Kind() == value.KindBool:
		if b, err := strconv.ParseBool(text); err == nil {
			return value.Bool(b), nil
		}
	default:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.Int(n), nil
		}
	}
	return value.Value{}, fmt.Errorf("expected %s", fallback.Kind())
}
