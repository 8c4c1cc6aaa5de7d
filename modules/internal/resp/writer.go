package resp

import (
	"io"
	"sync"
)

// maxUnsentBytes is how far a client may fall behind in reading before its commands are no longer read.
const maxUnsentBytes = 64 << 20

// A writer sends replies from a goroutine of its own. Most clients write a whole pipeline before they read,
// so a server that stopped reading as soon as the socket was full would deadlock with them.
type writer struct {
	to io.Writer

	mu      sync.Mutex
	changed *sync.Cond
	unsent  []byte
	sending bool
	err     error
}

func newWriter(to io.Writer) *writer {
	w := &writer{to: to}
	w.changed = sync.NewCond(&w.mu)
	return w
}

// send fails if an earlier write did.
func (w *writer) send(replies ...Reply) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, reply := range replies {
		w.unsent = append(w.unsent, reply...)
	}
	if !w.sending && len(w.unsent) > 0 {
		w.sending = true
		go w.drain()
	}
	for len(w.unsent) > maxUnsentBytes && w.sending {
		w.changed.Wait()
	}
	return w.err
}

func (w *writer) drain() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.unsent) > 0 && w.err == nil {
		chunk := w.unsent
		w.unsent = nil
		w.changed.Broadcast()
		w.mu.Unlock()
		_, err := w.to.Write(chunk)
		w.mu.Lock()
		w.err = err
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
