package resp

import (
	"cmp"
	"net"
	"slices"
	"sync"

	"github.com/mpcal-link/mpcal-link/modules/internal/ration"
)

// chunkOverhead is what it takes to keep a chunk in a list.
const chunkOverhead = 64

// A writer sends replies from a goroutine of its own. Most clients write a whole pipeline before they read,
// so a server that stopped reading as soon as the socket was full would deadlock with them.
type writer struct {
	to   *ration.Conn
	crew crew

	mu      sync.Mutex
	changed *sync.Cond
	unsent  net.Buffers
	room    ration.Share // of unsent
	behind  int          // the bytes that are unsent or being sent
	sending bool
	err     error
}

func newWriter(to *ration.Conn, crew crew) *writer {
	w := &writer{to: to, crew: crew}
	w.changed = sync.NewCond(&w.mu)
	return w
}

// send waits for room if the client is behind in reading. It fails if an earlier write did.
func (w *writer) send(replies ...Reply) error {
	chunk := slices.Concat(replies...)
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(chunk) == 0 {
		return w.err
	}
	if w.behind+len(chunk) > ration.FreeBytes {
		w.mu.Unlock()
		room, err := w.to.Queue(len(chunk) + chunkOverhead)
		if w.mu.Lock(); err != nil {
			return err
		}
		w.room.Add(room)
	}
	w.unsent, w.behind = append(w.unsent, chunk), w.behind+len(chunk)
	if !w.sending {
		w.sending = true
		w.crew.start(w.drain)
	}
	return w.err
}

func (w *writer) drain() {
	w.to.Sending()
	defer w.to.Sent()
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.unsent) > 0 {
		chunks, room, size := w.unsent, w.room.Move(), w.behind
		w.unsent = nil
		w.mu.Unlock()
		_, err := chunks.WriteTo(w.to)
		room.Return()
		w.mu.Lock()
		w.behind, w.err = w.behind-size, cmp.Or(w.err, err)
	}
	w.sending = false
	w.changed.Broadcast()
}

// flush waits until all is sent, or cannot be.
func (w *writer) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.sending {
		w.changed.Wait()
	}
}
