package driver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/internal/disk"
)

// Clients is what a front end is given.
type Clients struct {
	Host     *plug.Node
	Listener string
	Door     *Door
	Disk     *DiskWatch
	Requests *resource.Requests
	Started  chan func(context.Context) error // takes the front end's probe, once
}

const (
	// leastFreeBytes is well above what the store needs to commit, so that there is room to delete.
	leastFreeBytes = 256 << 20
	diskCheckEvery = 100 * time.Millisecond
)

// DiskWatch says whether a folder's disk is nearly full, cheaply enough to ask for each request.
type DiskWatch struct {
	dir string

	mu      sync.Mutex
	checked time.Time
	full    bool
}

// Full is false if the disk cannot be asked. A write then finds out for itself.
func (w *DiskWatch) Full() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.checked) >= diskCheckEvery {
		free, err := disk.Free(w.dir)
		w.checked, w.full = time.Now(), err == nil && free < leastFreeBytes
	}
	return w.full
}

// Handle lets a public package pass Clients around without showing them.
type Handle struct{ clients *Clients }

// Unwrap returns what a Handle hides.
func Unwrap(h *Handle) *Clients { return h.clients }

// Front is a listener, and the front end that serves it.
type Front struct {
	Listener, Try string
	Frontend      func(context.Context, *Handle) error
}

func (b Binding) fronts() []Front {
	return append([]Front{{b.Listener, b.Try, b.Frontend}}, b.Also...)
}

func (n *Node) addFrontend(b Binding) {
	requests := resource.NewRequests(n.bell)
	n.addDevice(b, requests)
	watch := &DiskWatch{dir: n.plug.Dir}
	for _, front := range b.fronts() {
		clients := &Clients{Host: n.plug, Listener: front.Listener, Disk: watch, Requests: requests,
			Door: newDoor(n.plug.Listener(front.Listener), n.plug.Log), Started: make(chan func(context.Context) error, 1)}
		n.fronts = append(n.fronts, clients)
		n.services = append(n.services, func(ctx context.Context) error {
			if err := front.Frontend(ctx, &Handle{clients}); err != nil && ctx.Err() == nil {
				return fmt.Errorf("front end %s: %w", front.Listener, err)
			}
			return nil
		})
	}
}

// announce tells the host that the module is ready, once all its front ends are.
func (n *Node) announce(ctx context.Context) error {
	var probes []func(context.Context) error
	for _, front := range n.fronts {
		select {
		case probe := <-front.Started:
			if probe != nil {
				probes = append(probes, probe)
			}
		case <-ctx.Done():
			return nil
		}
	}
	n.plug.Ready(func(ctx context.Context) error {
		for _, probe := range probes {
			if err := probe(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}
