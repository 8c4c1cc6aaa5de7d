package link

import (
	"errors"
	"fmt"
)

// checkReplace finds what is wrong with Options.Replace whatever the data folder holds.
func (c *cluster) checkReplace() error {
	switch o := c.options; {
	case o.Replace == 0:
		return nil
	case o.Nodes == 1:
		return errors.New("--replace needs other nodes to take the data from, and this cluster has only one; start a new one from a backup with --restore")
	case c.file != nil && o.Replace != o.Node:
		return fmt.Errorf("--replace %d must name the node that runs here, which is %d", o.Replace, o.Node)
	case o.Replace < 1 || o.Replace > o.Nodes:
		return fmt.Errorf("--replace must be a node's id, from 1 to %d, not %d", o.Nodes, o.Replace)
	}
	for _, module := range c.config.Plan.Modules {
		if !module.Description.Replaceable {
			return fmt.Errorf("--replace: the module %s has no safe way for a node to rejoin without its data; "+
				"save a backup from the other nodes, and start a new cluster with --restore", module.Name())
		}
	}
	return nil
}

// replaced says that a node has begun a new generation, if one has.
func (c *cluster) replaced() string {
	if !c.folder.Replacing() {
		return ""
	}
	node := c.options.Replace
	return fmt.Sprintf("replace node %d starts as generation %d, and takes its data from the others\n", node, c.folder.Incarnations[node].Generation)
}
