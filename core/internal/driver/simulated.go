package driver

import (
	"context"
	"fmt"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/ledger"
	"github.com/mpcal-link/mpcal-link/internal/world"
)

// simulated is a Node whose turns a simulator calls for. It stands in for run and loop, and for the services.
type simulated struct {
	*plug.Simulated
	node      *Node
	links     map[string]resource.Arrival
	detectors []*resource.SimulatedDetector
	requests  *resource.Requests
	alarm     time.Time
}

func (p Program) simulate(host *plug.Simulated) (world.Process[value.Value], error) {
	cluster, start, err := p.configure(host.Count, host.Cluster, host.Settings)
	if err != nil {
		return nil, err
	}
	n := p.newNode(context.Background(), cluster, host.Node, host.Host.Random().Uint64())
	n.blobs = resource.NewBlobs(host, n.bell, host.Log)
	n.blobs.Simulate(host.Host)
	s := &simulated{Simulated: host, node: n, links: map[string]resource.Arrival{}}
	if err := n.open(func() (*store.Store, error) { return store.Simulate(host.Host) }, s.openDevice); err != nil {
		return nil, err
	}
	n.bell.Ring()
	return s, p.startProcesses(n, start)
}

func (s *simulated) openDevice(b Binding) error {
	n := s.node
	peers := resource.Peers{Cluster: s.Cluster, Node: s.ID, Generation: s.Generation, Addresses: make([]string, s.Count), Log: s.Log}
	switch {
	case b.Kind == stock.FIFOLink:
		link, arrival := resource.SimulateFIFO(b.Name, peers, n.bell, s.Host)
		s.links[b.Name] = arrival
		n.addDevice(b, link)
	case b.Kind == stock.PerfectDetector:
		detector, arrival, err := resource.SimulatePerfectDetector(b.Name, peers, n.bell, n.cluster.durations[b.Name], n.disk(), s.Host)
		if err != nil {
			return err
		}
		s.links[b.Name], s.detectors = arrival, append(s.detectors, detector)
		n.addDevice(b, detector)
	case b.Kind == stock.ClientRequests:
		s.requests = resource.NewRequests(n.bell)
		n.addDevice(b, s.requests)
	case b.Kind == stock.Own && s.Host.Period(b.Name) > 0:
		n.resources[b.Name] = resource.NewTimer(s.Host.Period(b.Name), 0)
	case b.Kind == stock.Own, b.Kind == stock.File, b.hasPeers() && b.Kind != stock.DurableBlob:
		return fmt.Errorf("cannot simulate %s: the simulator has no resource %q", b.Name, b.Kind)
	default:
		return n.openDevice(b)
	}
	return nil
}

func (s *simulated) Receive(link string, from int, generation int64, message []byte) error {
	return s.links[link](from, generation, message)
}

func (s *simulated) Learn(detector string, news ledger.Tally) error {
	_, err := s.node.resources[detector].(plug.Learner).Learn(news)
	return err
}

func (s *simulated) Call(request value.Value) <-chan value.Value { return s.requests.Post(request) }

func (s *simulated) Turn(now time.Time) (again time.Time, err error) {
	n := s.node
	for _, detector := range s.detectors {
		next, err := detector.Beat(now)
		if again = earlier(again, next); err != nil {
			return again, err
		}
	}
	var arrived []plug.Event
	if !n.saturated() {
		arrived = s.Take()
	}
	// A turn is taken only for a cause that loop waits for, so that a forgotten bell shows here too.
	woken := arrived != nil || len(n.bell) > 0 || !s.alarm.IsZero() && !now.Before(s.alarm)
	select {
	case <-s.Drained():
		woken = true
	default:
	}
	if !woken {
		return earlier(again, s.alarm), nil
	}
	s.alarm, err = n.turn(now, arrived)
	if n.store != nil {
		if sweep := n.store.Sweeping(); sweep != nil {
			s.Host.Later(0, sweep)
		}
	}
	return now, err // for whatever the turn has rung for, or has made room for
}
