package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/wait"
	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
)

const meetPeriod = 5 * time.Second

// acquaintance is what a host knows of the others. It serves to warn, and to refuse a wrong folder early.
// No module's safety rests on it.
type acquaintance struct {
	mu    sync.Mutex
	known []datadir.Incarnation // as on disk; replaced, never changed
	peers []peerState           // by node, from 0
}

type peerState struct {
	reachable bool
	builds    []string // a warning for each module that it runs another build of
	trouble   string   // why it cannot be met, if an operator must mend that
}

func (n *node) openAcquaintance() (err error) {
	n.met.peers = make([]peerState, len(n.Nodes))
	n.met.known, err = datadir.ReadPeers(n.Data, n.Node, len(n.Nodes))
	return err
}

func (n *node) introduction() health.Peer {
	self := health.Peer{
		Cluster: n.Cluster, Name: n.Name, Restored: n.Restored, ID: n.Node, Incarnation: n.Incarnations[n.Node], Builds: map[string]string{},
	}
	for _, m := range n.modules {
		self.Builds[m.Name()] = m.build()
	}
	n.met.mu.Lock()
	defer n.met.mu.Unlock()
	self.Known = n.met.known
	return self
}

// keepMeeting calls another host now and then, until ctx ends.
func (n *node) keepMeeting(ctx context.Context, id int) {
	for {
		address := n.Nodes[id-1][layout.HTTP]
		peer, err := n.hosts.Meet(ctx, address, n.introduction())
		var trouble string
		switch {
		case ctx.Err() != nil:
			return
		case errors.As(err, new(health.Mismatch)):
			trouble = fmt.Sprintf("cannot talk to node %d: %v", id, err)
		case err != nil:
		case peer.ID != id || !n.learn(peer):
			trouble = fmt.Sprintf("%s is not node %d as this cluster knows it: it has another cluster's folder, or lost its own", address, id)
		}
		n.met.mu.Lock()
		state := &n.met.peers[id-1]
		if trouble != "" && trouble != state.trouble {
			n.log.Warn().Msg(trouble)
		}
		state.reachable, state.trouble = err == nil && trouble == "", trouble
		n.met.mu.Unlock()
		if !wait.For(ctx, meetPeriod) {
			return
		}
	}
}

func (n *node) servePeers(w http.ResponseWriter, request *http.Request) {
	if request.Method == http.MethodPut {
		var peer health.Peer
		if err := json.NewDecoder(http.MaxBytesReader(w, request.Body, maxBody)).Decode(&peer); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		n.learn(peer)
	}
	answerJSON(w, http.StatusOK, n.introduction())
}

// learn reports whether a peer is of this cluster, and is the one that was known or a later generation.
func (n *node) learn(peer health.Peer) bool {
	if peer.Cluster != n.Cluster || peer.ID < 1 || peer.ID > len(n.Nodes) || peer.ID == n.Node || len(peer.Known) != len(n.Nodes) {
		return false
	}
	self := n.introduction()
	var builds []string
	for _, module := range slices.Sorted(maps.Keys(self.Builds)) {
		if own, other := self.Builds[module], peer.Builds[module]; own != other {
			builds = append(builds, fmt.Sprintf("node %d runs another build of %s: %.12q there, and %.12q here", peer.ID, module, other, own))
		}
	}

	n.met.mu.Lock()
	defer n.met.mu.Unlock()
	if was := n.met.known[peer.ID-1]; was != peer.Incarnation {
		if was.Mark != 0 && peer.Generation <= was.Generation || peer.Known[n.Node-1].Contradicts(self.Incarnation) {
			return false
		}
		known := slices.Clone(n.met.known)
		known[peer.ID-1] = peer.Incarnation
		if err := datadir.WritePeers(n.Data, n.Node, known); err != nil {
			n.log.Warn().Err(err).Msgf("cannot note that node %d was met", peer.ID)
		} else {
			n.met.known = known
		}
	}
	state := &n.met.peers[peer.ID-1]
	for _, warning := range builds {
		if !slices.Contains(state.builds, warning) {
			n.log.Warn().Msg(warning)
		}
	}
	*state = peerState{reachable: true, builds: builds}
	return true
}

func (a *acquaintance) states() []peerState {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.peers)
}

func (a *acquaintance) warnings() (list []string) {
	for _, peer := range a.states() {
		if list = append(list, peer.builds...); peer.trouble != "" {
			list = append(list, peer.trouble)
		}
	}
	return list
}
