package driver

import (
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

func (n *Node) peers(b Binding) (peers resource.Peers, err error) {
	peers = resource.Peers{
		Cluster: n.plug.Cluster, Node: n.plug.ID, Generation: n.plug.Generation,
		Listener: n.plug.Listener(b.Name), Dial: n.plug.Dial, Log: n.plug.Log,
	}
	for id := 1; id <= n.plug.Count; id++ {
		peers.Addresses = append(peers.Addresses, n.plug.Address(id, b.Name))
	}
	if n.store != nil {
		// It lies in the store's folder, so that it is lost if that is.
		peers.Roster, err = resource.OpenRoster(filepath.Join(n.storeDir(), b.Name+".roster"), n.plug.ID, n.plug.Count, n.plug.Generation)
	}
	return peers, err
}
