package health

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
)

// PeersPath is the route by which a host says who it is (GET), and is also told who calls (PUT).
const PeersPath = "/peers"

// Peer is what a host tells the others.
type Peer struct {
	Cluster  uint64 `json:"cluster,string"`
	Name     string `json:"name"`     // of the cluster, if it has a file
	Restored string `json:"restored"` // the checksum of the backup that it began with, if any
	ID       int    `json:"id"`
	datadir.Incarnation
	Known  []datadir.Incarnation `json:"known"`  // by node, from node 1
	Builds map[string]string     `json:"builds"` // each module's source hash
}

// AskPeer questions the host at HOST:PORT, which learns nothing from it.
func (c Client) AskPeer(ctx context.Context, address string) (Peer, error) {
	return c.callPeer(ctx, http.MethodGet, address, nil)
}

// Meet introduces self to the host at HOST:PORT, and returns its answer.
func (c Client) Meet(ctx context.Context, address string, self Peer) (Peer, error) {
	body, err := json.Marshal(self)
	if err != nil {
		return Peer{}, err
	}
	return c.callPeer(ctx, http.MethodPut, address, body)
}

func (c Client) callPeer(ctx context.Context, method, address string, body []byte) (peer Peer, err error) {
	err = c.call(ctx, method, address, PeersPath, body, func(_ int, answer io.Reader) error {
		if json.NewDecoder(answer).Decode(&peer) != nil || peer.Cluster == 0 {
			peer = Peer{}
			return notANode(address)
		}
		return nil
	})
	return peer, err
}
