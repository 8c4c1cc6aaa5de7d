package resource

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
)

// ErrAmnesia ends a node that has lost its data. No model allows for that: a crash keeps what is durable.
var ErrAmnesia = errors.New("the other nodes knew this node with other data, and a node that forgets its promises " +
	"can make them lose writes; put its data folder back, or start every node afresh")

// Roster tells a node that has lost its data from one that has only restarted. Each node draws a mark
// when its data is new, and remembers for good the first mark that it sees from each peer.
// A nil Roster, for a module that stores nothing, knows no marks.
type Roster struct {
	path string
	node int

	mu    sync.Mutex
	saved struct {
		Marks   []uint64 `json:"marks"` // by node, from node 1; 0 until it is heard from
		Amnesia bool     `json:"amnesia"`
	}
}

// OpenRoster reads or creates the file of one of count nodes.
func OpenRoster(path string, node, count int) (*Roster, error) {
	r := &Roster{path: path, node: node}
	switch text, err := os.ReadFile(path); {
	case errors.Is(err, os.ErrNotExist):
		r.saved.Marks = make([]uint64, count)
		r.saved.Marks[node-1] = rand.Uint64() | 1
		return r, r.save()
	case err != nil:
		return nil, err
	case json.Unmarshal(text, &r.saved) != nil || len(r.saved.Marks) != count:
		return nil, fmt.Errorf("%s is damaged: expected the marks of %d nodes", path, count)
	case r.saved.Amnesia:
		return nil, ErrAmnesia
	}
	return r, nil
}

func (r *Roster) mark(node int) uint64 {
	if r == nil {
		return 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.saved.Marks[node-1]
}

// admit reports whether a peer is the one that was known. After an error this node must stop.
func (r *Roster) admit(hello greeting) (same bool, err error) {
	if r == nil {
		return true, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	known := &r.saved.Marks[hello.From-1]
	switch {
	case *known != 0 && *known != hello.FromMark:
		return false, nil
	case r.saved.Amnesia || hello.ToMark != 0 && hello.ToMark != r.saved.Marks[r.node-1]:
		r.saved.Amnesia = true
		return false, errors.Join(ErrAmnesia, r.save())
	case *known == 0:
		*known = hello.FromMark
		return true, r.save()
	}
	return true, nil
}

func (r *Roster) save() error {
	text, err := json.Marshal(r.saved)
	if err != nil {
		return err
	}
	return replaceFile(r.path, r.path+".new", text)
}
