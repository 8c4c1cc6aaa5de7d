package etcdraft

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"go.etcd.io/bbolt"
)

var errAmnesia = errors.New("the other nodes knew this node with another " + storageFile + ", and Raft can lose " +
	"writes if a node forgets its log or its vote; put the file back, or start every node afresh")

var amnesiaKey = []byte("amnesia")

// roster tells a node that has lost its disk from one that has only restarted, which the library cannot.
// A new disk draws a mark, and keeps for good the first mark that it sees of each peer.
type roster struct {
	db  *bbolt.DB
	own uint64
	mu  sync.Mutex
}

func openRoster(db *bbolt.DB, self uint64) (r *roster, err error) {
	r = &roster{db: db}
	err = db.View(func(tx *bbolt.Tx) error {
		if tx.Bucket(stateBucket).Get(amnesiaKey) != nil {
			return errAmnesia
		}
		return nil
	})
	if err == nil {
		r.own, err = r.learn(self, rand.Uint64()|1)
	}
	return r, err
}

func markKey(node uint64) []byte { return fmt.Append(nil, "mark", node) }

// mark returns 0 for a node that was never heard from.
func (r *roster) mark(node uint64) (mark uint64, err error) {
	err = r.db.View(func(tx *bbolt.Tx) (err error) {
		if state := tx.Bucket(stateBucket); state.Get(markKey(node)) != nil {
			_, err = get(state, markKey(node), &mark)
		}
		return err
	})
	return mark, err
}

// learn returns the first mark that it was ever given for a node.
func (r *roster) learn(node, mark uint64) (first uint64, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if first, err = r.mark(node); err != nil || first != 0 {
		return first, err
	}
	return mark, r.store(markKey(node), mark)
}

// admit reports whether a peer has the disk that it had before. After an error this node must stop.
func (r *roster) admit(hello greeting) (same bool, err error) {
	if first, err := r.learn(hello.From, hello.FromMark); err != nil || first != hello.FromMark {
		return false, err
	}
	if hello.ToMark != 0 && hello.ToMark != r.own {
		return false, errors.Join(errAmnesia, r.store(amnesiaKey, hello.From))
	}
	return true, nil
}

func (r *roster) store(key []byte, number uint64) error {
	return r.db.Update(func(tx *bbolt.Tx) error { return put(tx.Bucket(stateBucket), key, nil, number) })
}
