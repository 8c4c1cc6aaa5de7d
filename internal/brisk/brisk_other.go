//go:build !linux || race

package brisk

import "net"

// Conn returns the socket as it is.
func Conn(socket net.Conn) net.Conn { return socket }
