//go:build !linux

package resource

import "syscall"

var limitUnacknowledged func(network, address string, conn syscall.RawConn) error
