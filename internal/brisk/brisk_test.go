package brisk

import (
	"net"
	"testing"

	"golang.org/x/net/nettest"
)

func TestItBehavesAsAnyConnection(t *testing.T) {
	nettest.TestConn(t, func() (dialled, accepted net.Conn, stop func(), err error) {
		listener, err := nettest.NewLocalListener("tcp")
		if err != nil {
			return nil, nil, nil, err
		}
		defer listener.Close()
		if dialled, err = net.Dial("tcp", listener.Addr().String()); err != nil {
			return nil, nil, nil, err
		}
		accepted, err = Listener{listener}.Accept()
		return Conn(dialled), accepted, func() { dialled.Close(); accepted.Close() }, err
	})
}
