package store

import (
	"sync"

	"github.com/dgraph-io/badger/v4"
)

// grip is a transaction that can be had without waiting. A new one waits for the write in progress,
// which may itself wait through many compactions. So each write takes the grip first, and others share it.
type grip struct {
	badger *badger.DB

	mu      sync.Mutex
	txn     *badger.Txn
	holders int
}

func (g *grip) take() *badger.Txn {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holders++; g.holders == 1 {
		g.txn = g.badger.NewTransaction(false)
	}
	return g.txn
}

func (g *grip) letGo() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holders--; g.holders == 0 {
		g.txn.Discard()
	}
}
