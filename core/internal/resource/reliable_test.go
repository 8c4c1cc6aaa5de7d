package resource_test

import (
	"errors"
	"os"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// wantAllToArrive sends numbers from node 1 to node 2, while both crash.
func wantAllToArrive(t *testing.T, w *world) {
	const count = 30
	send := func() access { return access{"reliable", 2, value.Int(int64(w.seen["write reliable"] + 1))} }
	eventually(t, "all is sent", func() bool {
		w.lives[0].shakyTurn(send())
		w.lives[1].shakyTurn(access{name: "reliable", at: 2})
		return w.seen["write reliable"] == count
	})
	w.lives[1].crash()
	for w.seen["read reliable"] < count {
		w.lives[1].await(access{name: "reliable", at: 2})
	}
	if !w.allowed(t) {
		t.Errorf("the macro does not allow %v", w.trace)
	}
}

func TestAReliableLinkDeliversEverythingThroughCrashes(t *testing.T) {
	wantAllToArrive(t, newWorld(t, 1, 2, openReliable))
}

// fill writes until a step blocks, and returns how many did not.
func (l *life) fill(write access) (count int) {
	for ; count < 2000; count++ {
		if _, results := l.run(false, write); results == nil {
			break
		}
	}
	return count
}

func TestAFullQueueBlocksItsWriterUntilItIsRead(t *testing.T) {
	for name, open := range map[string]func(*life){"reliable": openReliable, "channel": openChannel} {
		for want, message := range map[int]value.Value{1024: value.True, 4: sample("file", 1<<20)} {
			one := newWorld(t, 1, 1, open).lives[0]
			write := access{name, 1, message}
			if got := one.fill(write); got != want {
				t.Errorf("%s takes %d of %s, want %d", name, got, message.Brief(), want)
			}
			one.await(access{name: name, at: 1})
			one.await(write, write, write) // only a step's first write can block
		}
	}
}

func TestASenderWithAnOldCopyOfItsDataStops(t *testing.T) {
	w := newWorld(t, 1, 2, openReliable)
	w.lives[0].stop()
	old := t.TempDir()
	must(t, os.CopyFS(old, os.DirFS(w.dirs[0])))
	w.lives[0].crash()
	send, receive := access{"reliable", 2, value.True}, access{name: "reliable", at: 2}
	w.lives[0].turn(send, send)
	w.lives[1].await(receive, receive)

	w.dirs[0] = old
	w.lives[0].crash()
	w.lives[1].crash() // so that it says how far it has read
	eventually(t, "the sender stops", func() bool {
		w.lives[1].turn()
		w.lives[0].run(false)
		return errors.Is(w.lives[0].flush(), resource.ErrAmnesia)
	})
}
