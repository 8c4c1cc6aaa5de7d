package link

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
)

// vouchLimit is how long a node that starts waits for the others. If none answers, the modules' own rosters still guard.
const vouchLimit = time.Second

// vouch asks the other nodes of a cluster file whether the data folder is the one that they know this node by.
// By itself a node cannot tell a wiped folder from a new one, or its own from that of another cluster of the same name.
func (c *cluster) vouch(ctx context.Context) error {
	if c.file == nil {
		return nil
	}
	o := c.options
	met, err := datadir.ReadPeers(o.Data, o.Node, o.Nodes)
	if err != nil {
		return err
	}
	own := c.folder.Incarnations[o.Node]
	var objection error
	vouched := false
	for _, peer := range c.askPeers(ctx) {
		if peer.Cluster != c.folder.Cluster() {
			objection = cmp.Or(objection, c.objectToCluster(peer))
			continue
		}
		known, was := peer.Known[o.Node-1], met[peer.ID-1]
		switch {
		case c.folder.Replacing():
			if now := time.Now().Unix(); known.Generation >= now {
				return fmt.Errorf("--replace: node %d knows generation %d of node %d, and this machine's clock says %d; set it right, or wait",
					peer.ID, known.Generation, o.Node, now)
			}
			vouched = true
		case known.Mark == 0:
		case known == own:
			vouched = true
		case own.Mark == 0:
			return fmt.Errorf("node %d knows node %d with data that %s does not hold, and a node cannot safely run without its data; "+
				"put it back, or pass --replace %[2]d to have the node rejoin as a new one", peer.ID, o.Node, o.Data)
		case known.Generation > own.Generation:
			return fmt.Errorf("node %d knows a later generation of node %d than %s holds; use the folder that replaced it, or move it away and pass --replace %[2]d",
				peer.ID, o.Node, o.Data)
		case known.Generation == own.Generation || was.Contradicts(peer.Incarnation):
			objection = c.errForeign(peer)
		}
	}
	if vouched { // so whoever objects is the stranger
		return nil
	}
	return objection
}

func (c *cluster) errForeign(peer health.Peer) error {
	return fmt.Errorf("node %d does not know node %d by the data in %s, which belongs to another cluster or was begun afresh; "+
		"put the right folder back, or move this one away and pass --replace %[2]d", peer.ID, c.options.Node, c.options.Data)
}

// objectToCluster lets a founding node start beside a cluster that it is to succeed, as after --restore.
func (c *cluster) objectToCluster(peer health.Peer) error {
	o, founding := c.options, c.folder.Incarnations[c.options.Node].Mark == 0
	lacksBackup := peer.Restored != "" && peer.Restored != c.restoring.id() && peer.Name == c.file.Name
	switch {
	case !founding:
		return c.errForeign(peer)
	case lacksBackup && (o.Replace != 0 || c.restoring == nil):
		return fmt.Errorf("node %d is of a cluster that began with the backup whose checksum starts %.12s, and so must node %d; "+
			"pass that file with --restore, and --replace %[3]d if the node has run before", peer.ID, peer.Restored, o.Node)
	case o.Replace != 0:
		return fmt.Errorf("--replace: node %d of %s runs another cluster, by its name, size, wiring or backup", peer.ID, o.ClusterFile)
	}
	return nil
}

// askPeers returns the answers of those that are the node that the file says.
func (c *cluster) askPeers(ctx context.Context) (peers []health.Peer) {
	ctx, cancel := context.WithTimeout(ctx, vouchLimit)
	defer cancel()
	answers := make([]health.Peer, c.options.Nodes)
	var questions sync.WaitGroup
	for i, addresses := range c.file.Addresses() {
		if i+1 != c.options.Node {
			questions.Go(func() { answers[i], _ = c.caller.AskPeer(ctx, addresses[layout.HTTP]) })
		}
	}
	questions.Wait()
	for i, peer := range answers {
		if peer.ID == i+1 && (len(peer.Known) == len(answers) || peer.Cluster != c.folder.Cluster()) {
			peers = append(peers, peer)
		}
	}
	return peers
}
