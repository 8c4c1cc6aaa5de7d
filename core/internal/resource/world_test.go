package resource_test

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// world is nodes that take turns as the driver does, crash at any point of one, and write down what their steps saw.
type world struct {
	*network
	*rand.Rand
	history
	open    func(*life)
	lives   []*life // by node, from 0
	seen    map[string]int
	handles map[string]value.Value // of snapshots, by blobName
}

// life is a node from one start to the next crash.
type life struct {
	*rig
	world     *world
	node      int
	bell      resource.Bell
	resources map[string]resource.Resource // by their names in Replay.tla
	store     *store.Store
	mustSync  bool
	started   bool // it has had a turn that lasts
	stops     []func()
}

// access is a read, or with a value a write.
type access struct {
	name  string
	at    int // 0 for none
	value value.Value
}

func newWorld(t *testing.T, seed uint64, nodes int, open func(*life)) *world {
	w := &world{network: newNetwork(t), Rand: rand.New(rand.NewPCG(seed, 0)), open: open,
		seen: map[string]int{}, handles: map[string]value.Value{}}
	for node := 1; node <= nodes; node++ {
		w.lives = append(w.lives, w.newLife(node))
	}
	t.Cleanup(func() {
		for _, l := range w.lives {
			l.stop()
		}
	})
	return w
}

func (w *world) newLife(node int) *life {
	l := &life{rig: newRig(w.t, w.Uint64()), world: w, node: node, bell: resource.NewBell(), resources: map[string]resource.Resource{}}
	w.open(l)
	return l
}

func (l *life) dir(name string) string { return filepath.Join(l.world.dirs[l.node-1], name) }

func (l *life) peers() resource.Peers { return l.world.peers(l.node) }

func (l *life) disk() resource.Disk {
	if l.store == nil {
		var err error
		l.store, err = store.Open(l.t.Context(), l.dir("store"), zerolog.Nop())
		must(l.t, err)
		l.stops = append(l.stops, func() { must(l.t, l.store.Close()) })
	}
	return resource.Disk{Store: l.store, MustSync: func() { l.mustSync = true }}
}

func (l *life) serve(name string, device interface {
	resource.Device
	Serve(context.Context) error
}) {
	stop, _ := background(l.t, device.Serve)
	l.resources[name], l.stops = device, append(l.stops, stop)
}

func (l *life) stop() {
	for _, stop := range slices.Backward(l.stops) {
		stop()
	}
	l.stops = nil
}

// crash restarts the node. A life that has left no trace does not count as one.
func (l *life) crash() {
	if l.stop(); l.started {
		l.world.crash(l.node)
	}
	l.world.lives[l.node-1] = l.world.newLife(l.node)
}

// run polls and attempts one step, which blocks at its end if abandoned. It returns the accesses of a step that was taken.
func (l *life) run(abandoned bool, accesses ...access) (done history, results []value.Value) {
	for _, r := range l.resources {
		if device, ok := r.(resource.Device); ok {
			device.Poll()
		}
	}
	taken := l.step(func(s *machine.Step) bool {
		done, results = history{}, nil
		for _, a := range accesses {
			var ok bool
			index, verb := resource.Index{}, "write "
			if a.at > 0 {
				index = at(a.at)
			}
			if a.value.Absent() {
				verb = "read "
				a.value, ok = l.resources[a.name].Read(s, index)
			} else {
				ok = l.resources[a.name].Write(s, index, a.value)
			}
			if !ok {
				return false
			}
			shown := value.Own(a.value)
			if results = append(results, shown); a.name == "snapshot" && value.Equal(shown, value.EmptySeq) {
				verb = "begin "
			} else if a.name == "snapshot" { // whose bytes TLA+ cannot spell
				shown = value.String(blobName(shown))
				l.world.handles[shown.Text()] = results[len(results)-1]
			}
			done.add(l.node, verb+a.name, a.at, shown)
		}
		return !abandoned
	})
	if !taken {
		return history{}, nil
	}
	return done, results
}

// sync makes a turn last, as far as its resources have asked for that.
func (l *life) sync(done history) {
	if l.mustSync {
		must(l.t, l.store.Commit())
	}
	l.mustSync, l.started, l.world.trace = false, true, append(l.world.trace, done.trace...)
	for _, action := range done.trace {
		l.world.seen[value.Field(action, "did").Text()]++
	}
}

func (l *life) flush() error {
	for _, r := range l.resources {
		if device, ok := r.(resource.Device); ok {
			if err := device.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// turn takes a whole turn of one step, and returns the value of each access, or nil if the step blocked.
func (l *life) turn(accesses ...access) []value.Value {
	done, results := l.run(false, accesses...)
	l.sync(done)
	must(l.t, l.flush())
	return results
}

// await takes turns on every node until this one can take a step.
func (l *life) await(accesses ...access) (results []value.Value) {
	l.t.Helper()
	eventually(l.t, "a step is taken", func() bool {
		if results = l.turn(accesses...); results != nil {
			return true
		}
		for _, other := range l.world.lives {
			other.turn()
		}
		return false
	})
	return results
}

// shakyTurn is a turn that may be abandoned, or cut short by a crash before or after its sync.
func (l *life) shakyTurn(accesses ...access) {
	fate := l.world.IntN(20)
	done, _ := l.run(fate > 16, accesses...)
	if fate == 0 {
		l.crash()
		return
	}
	if l.sync(done); fate == 1 {
		l.crash()
		return
	}
	must(l.t, l.flush())
}
