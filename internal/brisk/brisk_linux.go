// The race detector learns from the ordinary calls what a socket has put in order.

//go:build !race

package brisk

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The monitor is also what preempts a goroutine that runs for long. It sleeps no later than the next timer,
// so this one lets a process that is deep in a computation still answer its pings.
var keepPreempting = sync.OnceFunc(func() {
	go func() {
		for range time.Tick(time.Second) {
			continue
		}
	}()
})

type stream interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
}

// socket hides SyscallConn, through which a library would make the ordinary calls after all.
type socket interface {
	net.Conn
	CloseWrite() error
}

type conn struct {
	socket
	raw     syscall.RawConn
	in, out transfer
}

// A transfer is the state of one direction, kept so that a call allocates nothing.
type transfer struct {
	sync.Mutex
	bytes []byte
	moved int
	errno syscall.Errno
	try   func(fd uintptr) (done bool)
}

// Conn takes over a TCP or Unix stream socket, and returns any other connection as it is.
func Conn(plain net.Conn) net.Conn {
	s, ok := plain.(stream)
	if !ok {
		return plain
	}
	raw, err := s.SyscallConn()
	if err != nil {
		return plain
	}
	keepPreempting()
	c := &conn{socket: s, raw: raw}
	c.in.try = func(fd uintptr) bool { return c.in.call(unix.SYS_RECVFROM, fd, 0) }
	c.out.try = func(fd uintptr) bool {
		for c.out.call(unix.SYS_SENDTO, fd, unix.MSG_NOSIGNAL) {
			if c.out.errno != 0 || c.out.moved == len(c.out.bytes) {
				return true
			}
		}
		return false
	}
	return c
}

// call reports false if the socket is not ready.
func (t *transfer) call(number, fd, flags uintptr) bool {
	for rest := t.bytes[t.moved:]; ; {
		n, _, errno := unix.RawSyscall6(number, fd, uintptr(unsafe.Pointer(&rest[0])), uintptr(len(rest)), flags, 0, 0)
		switch errno {
		case unix.EINTR:
			continue
		case unix.EAGAIN:
			return false
		case 0:
			t.moved += int(n)
		}
		t.errno = errno
		return true
	}
}

func (c *conn) move(t *transfer, op string, bytes []byte, wait func(func(uintptr) bool) error) (int, error) {
	if len(bytes) == 0 {
		return 0, nil
	}
	t.Lock()
	defer t.Unlock()
	t.bytes, t.moved, t.errno = bytes, 0, 0
	err := wait(t.try)
	if t.bytes = nil; err == nil && t.errno != 0 {
		err = &net.OpError{Op: op, Net: c.LocalAddr().Network(), Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: os.NewSyscallError(op, t.errno)}
	}
	return t.moved, err
}

func (c *conn) Read(into []byte) (int, error) {
	n, err := c.move(&c.in, "read", into, c.raw.Read)
	if n == 0 && err == nil && len(into) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (c *conn) Write(bytes []byte) (int, error) { return c.move(&c.out, "write", bytes, c.raw.Write) }
