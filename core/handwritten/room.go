package handwritten

import "github.com/mpcal-link/mpcal-link/core/internal/store"

// CheckRoom fails if writing so many bytes in Dir would leave the node's other modules too little of the disk.
// A module should then wait: every protocol bears a slow disk.
func (n *Node) CheckRoom(bytes int64) error { return store.CheckRoom(n.Dir(), bytes) }
