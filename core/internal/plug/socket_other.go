//go:build !linux

package plug

import "syscall"

var limitUnacknowledged func(network, address string, conn syscall.RawConn) error
