package plug

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// limitUnacknowledged breaks a connection whose peer has gone silent. TCP would otherwise back off
// for minutes, and stay quiet long after a partition has healed.
func limitUnacknowledged(_, _ string, conn syscall.RawConn) (err error) {
	controlErr := conn.Control(func(fd uintptr) {
		err = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(unacknowledgedLimit.Milliseconds()))
	})
	return errors.Join(controlErr, err)
}
