package driver

import (
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/semaphore"
)

const (
	maxConnections = 4096
	// So many clients at a time are told why they are refused, and have refusalLimit to read it.
	maxRefusals  = 64
	refusalLimit = time.Second
)

// Door is a front end's listener. It refuses a connection too many, where netutil's would leave it to hang.
type Door struct {
	net.Listener
	Refusal atomic.Pointer[string]

	log            zerolog.Logger
	open, refusing *semaphore.Weighted
}

func newDoor(listener net.Listener, log zerolog.Logger) *Door {
	return &Door{Listener: listener, log: log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute}),
		open: semaphore.NewWeighted(maxConnections), refusing: semaphore.NewWeighted(maxRefusals)}
}

// Accept returns the next connection that there is room for.
func (d *Door) Accept() (net.Conn, error) {
	for {
		conn, err := d.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if d.open.TryAcquire(1) {
			return &admitted{conn, sync.OnceFunc(func() { d.open.Release(1) })}, nil
		}
		d.log.Warn().Msgf("%s refuses new clients: it has %d connections", d.Addr(), maxConnections)
		if message := d.Refusal.Load(); message != nil && d.refusing.TryAcquire(1) {
			go d.refuse(conn, *message)
		} else {
			conn.Close()
		}
	}
}

func (d *Door) refuse(conn net.Conn, message string) {
	defer d.refusing.Release(1)
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(refusalLimit))
	_, _ = io.WriteString(conn, message)
	_ = closeWrite(conn)
	_, _ = io.Copy(io.Discard, conn) // closing with unread input would reset the connection, and lose the message
}

type admitted struct {
	net.Conn
	leave func()
}

func (a *admitted) Close() error {
	defer a.leave()
	return a.Conn.Close()
}

func (a *admitted) CloseWrite() error { return closeWrite(a.Conn) }

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}
