package link

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/host"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
)

// cluster is a composition that has all it needs to start.
type cluster struct {
	options Options     // with Data and Nodes filled in
	config  host.Config // for any node
	file    *layout.File
	layout  *layout.Layout
	folder  *datadir.Folder
	assured string // what compose says of the checks

	caller      health.Client // of hosts
	unprotected []string      // the addresses beyond loopback that TLS does not cover

	restoring *restoration // nil without Options.Restore
}

// resolve finds every mistake that needs neither the data folder nor a socket.
func (c *cluster) resolve(ctx context.Context) error {
	o := &c.options
	if o.Port < 0 || o.Port > math.MaxUint16 {
		return fmt.Errorf("--port must be from 0 to %d, not %d", math.MaxUint16, o.Port)
	}
	draft, err := plan.Make(ctx, o.request())
	if err != nil {
		return err
	}
	defer draft.Close()
	o.Nodes = cmp.Or(o.Nodes, draft.DefaultNodes())
	if o.ClusterFile == "" && (o.Nodes < 1 || o.Nodes > layout.MaxNodes) {
		return fmt.Errorf("--nodes must be from 1 to %d, not %d", layout.MaxNodes, o.Nodes)
	}
	if draft.Fuse, draft.Unchecked = o.Fuse, o.Unchecked; o.Record != "" {
		if draft.Record, err = filepath.Abs(o.Record); err != nil {
			return err
		}
	}
	c.config.Plan = draft.Plan
	if c.config.Keys, err = layout.KeysOf(&draft.Plan); err != nil {
		return err
	}
	name := draft.Name()
	if o.ClusterFile != "" {
		if c.file, err = layout.ReadFile(o.ClusterFile, c.config.Keys); err != nil {
			return err
		}
		if o.Nodes = c.file.Count(); o.Node < 1 || o.Node > o.Nodes {
			return fmt.Errorf("--node must be an id in %s, from 1 to %d, not %d", o.ClusterFile, o.Nodes, o.Node)
		}
		name += fmt.Sprintf("-node%d", o.Node)
	}
	if o.Data == "" {
		o.Data = filepath.Join(defaultRoot, name)
	}
	if c.config.Data, err = filepath.Abs(o.Data); err != nil {
		return err
	}
	if err := c.checkReplace(); err != nil {
		return err
	}
	if err := c.checkTLS(); err != nil {
		return err
	}
	if err := host.Check(&draft.Plan, o.Nodes, o.Builtins); err != nil {
		return err
	}
	return draft.Check(ctx, o.Nodes)
}

// acquire takes the data folder and the ports, and stores nothing until it has both.
func (c *cluster) acquire(ctx context.Context) (err error) {
	o := c.options
	identity := datadir.Identity{Composition: c.config.Plan.Name(), Links: c.config.Plan.LinkNames(), Nodes: o.Nodes, Restored: c.restoring.id()}
	if c.file != nil {
		identity.Node, identity.Name = o.Node, c.file.Name
	}
	if c.folder, err = datadir.Inspect(o.Data, identity, o.Replace); err != nil {
		return c.suggestMove(err)
	}
	if err := c.dialAsNode(); err != nil {
		return err
	}
	// Before binding, or nodes that start together would wait for each other's answers.
	objection := c.vouch(ctx)
	if c.file != nil {
		c.layout, err = c.file.Bind(o.Node)
	} else {
		c.layout, err = layout.Local(c.config.Keys, o.Nodes, o.Port)
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(c.checkExposure(), objection); err != nil {
		return err
	}
	if err := c.createFolder(ctx); err != nil {
		return err
	}
	if err := c.makeOwnKey(); err != nil {
		return err
	}
	c.config.Name, c.config.Restored = c.folder.Identity.Name, c.folder.Identity.Restored
	c.config.Nodes, c.config.Cluster, c.config.Incarnations = c.layout.Nodes, c.folder.Identity.Cluster, c.folder.Incarnations
	var nodes []datadir.RunningNode
	for i, addresses := range c.layout.Nodes {
		nodes = append(nodes, datadir.RunningNode{ID: i + 1, HTTP: addresses[layout.HTTP], Clients: c.config.Clients(i + 1)})
	}
	return c.folder.Announce(nodes, datadir.Run{Composition: o.Composition, Set: o.Set, PeerTLS: c.config.Security.Peers})
}

func (c *cluster) release() {
	if c.layout != nil {
		c.layout.Close()
	}
	if c.folder != nil {
		c.folder.Close()
	}
}
