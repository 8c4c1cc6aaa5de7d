// Package brisk reads and writes sockets without waking Go's monitor thread.
//
// That thread sleeps while a process is idle, and an ordinary system call wakes it in case the call blocks.
// A process that handles one message and is idle again thus wakes two threads for each. Go's sockets never block,
// so they can do without.
package brisk

import "net"

// Listener makes each connection that it accepts a Conn.
type Listener struct{ net.Listener }

// Accept waits for the next connection.
func (l Listener) Accept() (net.Conn, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return Conn(socket), nil
}
