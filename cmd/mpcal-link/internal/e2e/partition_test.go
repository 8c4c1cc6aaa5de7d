//go:build unix

package e2e

import (
	"io"
	"net"
	"sync"
	"testing"
)

// A cable carries one node's connections to another's listener, and can be cut.
type cable struct {
	listener net.Listener
	mu       sync.Mutex
	cut      bool
	carrying []net.Conn
}

func newCable(t *testing.T, to string) *cable {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	c := &cable{listener: listener}
	t.Cleanup(func() {
		listener.Close()
		c.setCut(true)
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go c.carry(near, to)
		}
	}()
	return c
}

func (c *cable) address() string { return c.listener.Addr().String() }

func (c *cable) carry(near net.Conn, to string) {
	defer near.Close()
	far, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	defer far.Close()
	c.mu.Lock()
	cut := c.cut
	c.carrying = append(c.carrying, near, far)
	c.mu.Unlock()
	if cut {
		return
	}
	go func() {
		_, _ = io.Copy(near, far)
		near.Close()
	}()
	_, _ = io.Copy(far, near)
}

// setCut ends the connections that there are, either way.
func (c *cable) setCut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.carrying {
		conn.Close()
	}
	c.cut, c.carrying = cut, nil
}
