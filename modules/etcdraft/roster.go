package etcdraft

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"go.etcd.io/bbolt"
)

var errAmnesia = errors.New("the other nodes knew this node with another " + storageFile + ", and Raft can lose " +
	"writes if a node forgets its log or its vote; put the file back, or remove the node's folder and use compose --replace")

var amnesiaKey = []byte("amnesia")

// life tells a node's disk from those that it had before. It is zero for a node that was never heard from.
type life struct {
	Generation uint64
	Mark       uint64 // drawn when the file was made
}

// roster tells a node that has lost its disk from one that has only restarted, which the library cannot.
// It keeps the first mark that it sees of each peer, until that peer is replaced.
type roster struct {
	disk *storage
	own  life
	mu   sync.Mutex
}

func openRoster(disk *storage, self, generation uint64) (r *roster, err error) {
	r = &roster{disk: disk}
	err = disk.view(func(tx *bbolt.Tx) error {
		if tx.Bucket(stateBucket).Get(amnesiaKey) != nil {
			return errAmnesia
		}
		return nil
	})
	if err == nil {
		r.own, err = r.learn(self, life{generation, rand.Uint64() | 1})
	}
	return r, err
}

func markKey(node uint64) []byte       { return fmt.Append(nil, "mark", node) }
func generationKey(node uint64) []byte { return fmt.Append(nil, "generation", node) }

func (r *roster) life(node uint64) (known life, err error) {
	err = r.disk.view(func(tx *bbolt.Tx) error {
		state := tx.Bucket(stateBucket)
		return errors.Join(getAny(state, markKey(node), &known.Mark), getAny(state, generationKey(node), &known.Generation))
	})
	return known, err
}

// learn returns the first life that it was given in a node's latest generation.
func (r *roster) learn(node uint64, claimed life) (known life, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known, err = r.life(node); err != nil || known.Mark != 0 && claimed.Generation <= known.Generation {
		return known, err
	}
	return claimed, r.disk.update(0, func(tx *bbolt.Tx) error {
		state := tx.Bucket(stateBucket)
		return errors.Join(put(state, markKey(node), nil, claimed.Mark), put(state, generationKey(node), nil, claimed.Generation))
	})
}

// admit reports whether a peer has the disk that it had before, or is its replacement. After an error this node must stop.
func (r *roster) admit(hello greeting) (same bool, err error) {
	if known, err := r.learn(hello.From, hello.FromLife); err != nil || known != hello.FromLife {
		return false, err
	}
	if seen := hello.ToLife; seen.Mark != 0 && seen.Generation >= r.own.Generation && seen != r.own {
		return false, errors.Join(errAmnesia, r.disk.update(0, func(tx *bbolt.Tx) error {
			return put(tx.Bucket(stateBucket), amnesiaKey, nil, hello.From)
		}))
	}
	return true, nil
}
