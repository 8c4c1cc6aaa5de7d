package resource_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// subject is some resources, and how to use them at random.
type subject struct {
	open  func(*life)
	draw  func(l *life, serial int64) []access // one step
	turns int64
	reads []string // resources that some step must have read, or the test shows nothing
	calm  bool
}

func (s subject) exercise(t *testing.T, seed uint64) *world {
	w := newWorld(t, seed, 2, s.open)
	w.calm = s.calm
	for serial := range s.turns {
		l := w.lives[w.IntN(2)]
		l.shakyTurn(s.draw(l, serial+1)...)
		select {
		case <-w.lives[0].bell:
		case <-w.lives[1].bell:
		case <-time.After(500 * time.Microsecond): // any timing must do
		}
	}
	return w
}

// traffic sends at one turn in every few, since for a link that may lose, the checker tries each subset of what goes unread.
func traffic(link string, every int64) func(*life, int64) []access {
	return func(l *life, serial int64) []access {
		send, receive := access{link, 1 + l.world.IntN(2), value.Int(serial)}, access{name: link, at: l.node}
		switch length := (access{name: link + "Length", at: l.node}); {
		case serial%every == 0:
			return [][]access{{send}, {send}, {receive, send}}[l.world.IntN(3)]
		case l.resources[length.name] != nil:
			return [][]access{{length}, {length, receive, length}}[l.world.IntN(2)]
		}
		return []access{receive}
	}
}

func openLossy(l *life) {
	link, err := resource.NewLossy(l.t.Context(), "lossy", l.peers(), l.bell)
	must(l.t, err)
	l.serve("lossy", link)
}

func openReliable(l *life) {
	link := resource.NewReliable("reliable", l.peers(), l.bell, l.disk())
	l.serve("reliable", link)
	l.resources["reliableLength"] = link.Length()
}

func openCounted(l *life) {
	link := resource.NewFIFO("counted", l.peers(), l.bell)
	l.serve("counted", link)
	l.resources["countedLength"] = link.Length()
}

func openChannel(l *life) { l.resources["channel"] = resource.NewChannel("channel", l.node) }

func openFiles(l *life) {
	l.resources["file"] = resource.NewFiles("file", l.node, false, l.dir("files"), l.disk())
}

func openPerfect(l *life) {
	d, err := resource.OpenPerfectDetector("perfect", l.peers(), l.bell, time.Millisecond, l.dir(""), l.disk())
	must(l.t, err)
	l.serve("perfect", d)
	l.stops, l.started = append(l.stops, d.Close), true // the ledger has counted it
}

// readOrWrite draws up to three accesses.
func readOrWrite(l *life, indices int, writes map[string]value.Value) (accesses []access) {
	names := slices.Sorted(maps.Keys(writes))
	for range 1 + l.world.IntN(3) {
		a := access{name: names[l.world.IntN(len(names))]}
		if indices > 0 {
			a.at = 1 + l.world.IntN(indices)
		}
		if l.world.IntN(3) == 0 {
			a.value = writes[a.name]
		}
		accesses = append(accesses, a)
	}
	return accesses
}

func watching(detector string) func(*life, int64) []access {
	return func(*life, int64) []access {
		return []access{{name: detector, at: 1}, {name: detector, at: 2}, {name: detector, at: 3}}
	}
}

// lastHandle returns the snapshot that any node made last, or an absent value.
func lastHandle(w *world) value.Value {
	for _, action := range slices.Backward(w.trace) {
		if value.Field(action, "did").Text() == "read snapshot" {
			return w.handles[value.Field(action, "value").Text()]
		}
	}
	return value.Value{}
}

var subjects = map[string]subject{
	"lossy link": {open: openLossy, draw: traffic("lossy", 7), turns: 70, reads: []string{"lossy"}},
	"FIFO link": {draw: traffic("fifo", 5), turns: 80, reads: []string{"fifo"},
		open: func(l *life) { l.serve("fifo", resource.NewFIFO("fifo", l.peers(), l.bell)) }},
	"counted FIFO link": {open: openCounted, draw: traffic("counted", 5), turns: 60, reads: []string{"counted", "countedLength"}},
	"perfect detector":  {open: openPerfect, draw: watching("perfect"), turns: 40, reads: []string{"perfect"}},
	"port": {open: openEcho, turns: 150, reads: []string{"port"},
		draw: func(l *life, serial int64) []access {
			ask, hear := access{"port", l.node, echoEvent(false, serial)}, access{name: "port", at: l.node}
			return [][]access{{ask}, {ask, ask}, {hear}, {hear}, {hear, ask}}[l.world.IntN(5)]
		}},
	"timer": {turns: 40, reads: []string{"timer"},
		open: func(l *life) { l.resources["timer"] = resource.NewTimer(time.Second, time.Second) },
		draw: func(l *life, serial int64) []access {
			l.now = l.now.Add(time.Second)
			return readOrWrite(l, 2, map[string]value.Value{"timer": value.Int(serial)})
		}},
	"reliable link": {open: openReliable, draw: traffic("reliable", 2), turns: 80, reads: []string{"reliable", "reliableLength"}},
	"channel": {open: openChannel, turns: 150, reads: []string{"channel"},
		draw: func(l *life, serial int64) []access {
			put, take := access{name: "channel", value: value.Int(serial)}, access{name: "channel"}
			return [][]access{{put}, {take}, {put, take}, {take, put}}[l.world.IntN(4)]
		}},
	"detector": {draw: watching("detector"), turns: 40, reads: []string{"detector"}, calm: true,
		open: func(l *life) {
			l.serve("detector", resource.NewDetector("detector", l.peers(), l.bell, time.Millisecond, time.Hour))
		}},
	"file": {open: openFiles, turns: 60, reads: []string{"file"},
		draw: func(l *life, serial int64) []access {
			return readOrWrite(l, 2, map[string]value.Value{"file": sample("file", serial)})
		}},
	"variables": {turns: 60, reads: []string{"shared", "durable", "log", "durableMap"},
		open: func(l *life) {
			disk := l.disk()
			l.resources["shared"] = resource.NewShared("shared", l.node, value.Int(0))
			l.resources["durable"] = resource.NewVariable("durable", l.node, disk.Variable("durable", value.Int(0)), disk.MustSync)
			l.resources["log"] = resource.NewVariable("log", l.node, disk.Log("log"), disk.MustSync)
			l.resources["durableMap"] = resource.NewVariable("durableMap", l.node, disk.Map("durableMap"), disk.MustSync)
		},
		draw: func(l *life, serial int64) []access {
			n := value.Int(serial)
			return readOrWrite(l, 0, map[string]value.Value{"shared": n, "durable": n, "durableMap": sample("durableMap", serial%3),
				"log": value.Tuple(slices.Repeat([]value.Value{n}, int(serial%4))...)})
		}},
	"snapshot of lazy resources": {open: openSnapshot, turns: 80, reads: []string{"lazy", "map", "snapshot"},
		draw: func(l *life, serial int64) []access {
			n := value.Int(serial % 3)
			if l.world.IntN(3) == 0 {
				return []access{{name: "snapshot", value: []value.Value{{}, value.EmptySeq}[l.world.IntN(2)]}}
			}
			return readOrWrite(l, 0, map[string]value.Value{"lazy": n, "snapshot": lastHandle(l.world),
				"map": value.MapPut(value.EmptySeq, value.String(n.String()), n)})
		}},
}

func TestEachResourceDoesOnlyWhatItsMacroAllows(t *testing.T) {
	for name, s := range subjects {
		t.Run(name, func(t *testing.T) {
			unread, crashes := slices.Clone(s.reads), int64(0)
			// On a busy machine a short run may end before a message has arrived.
			for seed := uint64(0); seed < 2 || len(unread) > 0 || crashes == 0; seed++ {
				if seed == 50 {
					t.Fatalf("no step read %v, or no node crashed", unread)
				}
				w := s.exercise(t, seed)
				if !w.allowed(t) {
					t.Fatalf("seed %d: the macro does not allow %v", seed, w.trace)
				}
				unread = slices.DeleteFunc(unread, func(name string) bool { return w.seen["read "+name] > 0 })
				crashes += w.crashes
			}
		})
	}
}

func TestAResourceThatNeverSyncsIsCaught(t *testing.T) {
	w := newWorld(t, 1, 1, func(l *life) {
		l.serve("reliable", resource.NewReliable("reliable", l.peers(), l.bell, resource.Disk{Store: l.disk().Store, MustSync: func() {}}))
	})
	done, _ := w.lives[0].run(false, access{"reliable", 1, value.Int(1)})
	w.lives[0].sync(done)
	w.lives[0].crash()
	w.lives[0].turn(access{"reliable", 1, value.Int(2)})
	if w.lives[0].await(access{name: "reliable", at: 1}); w.allowed(t) {
		t.Errorf("the macro allows %v", w.trace)
	}
}
