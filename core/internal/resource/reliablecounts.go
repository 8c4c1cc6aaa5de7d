package resource

// Counts returns how many messages steps have ever written to a node, and read from it.
func (l *Reliable) Counts(peer int) (sent, taken int64) {
	r := l.routes[peer-1]
	return r.released.get() + int64(len(r.outbox.items)), r.taken.get()
}
