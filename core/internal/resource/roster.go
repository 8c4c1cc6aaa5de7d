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
	"can make them lose writes; put its data folder back, or move this one away and start the node with --replace")

// ErrSuperseded ends a node that its peers no longer listen to.
var ErrSuperseded = errors.New("the other nodes know a later generation of this node: either it has been replaced, or this " +
	"machine's clock was behind at --replace; check the clock, move the node's folder away and start it with --replace")

// Roster tells a node that has lost its data from one that has only restarted, or has been replaced. Each node
// draws a mark when its data is new, and remembers the first mark that it sees of each peer's latest generation.
// A nil Roster, for a module that stores nothing, knows no one.
type Roster struct {
	path string
	node int

	mu      sync.Mutex
	failure error // of a save, after which what is in memory may not be on disk
	saved   struct {
		Marks       []uint64 `json:"marks"` // by node, from node 1; 0 until it is heard from
		Generations []int64  `json:"generations"`
		Amnesia     bool     `json:"amnesia"`
		Superseded  bool     `json:"superseded"`
	}
}

// OpenRoster reads or creates the file of one of count nodes.
func OpenRoster(path string, node, count int, generation int64) (*Roster, error) {
	r := &Roster{path: path, node: node}
	switch text, err := os.ReadFile(path); {
	case errors.Is(err, os.ErrNotExist):
		r.saved.Marks, r.saved.Generations = make([]uint64, count), make([]int64, count)
		r.saved.Marks[node-1], r.saved.Generations[node-1] = rand.Uint64()|1, generation
		return r, r.save()
	case err != nil:
		return nil, err
	case json.Unmarshal(text, &r.saved) != nil || len(r.saved.Marks) != count || len(r.saved.Generations) != count:
		return nil, fmt.Errorf("%s is damaged: expected the marks of %d nodes", path, count)
	case r.saved.Generations[node-1] != generation:
		return nil, fmt.Errorf("%s is of generation %d of this node, and the node's folder is of generation %d; move that away and start the node with --replace",
			path, r.saved.Generations[node-1], generation)
	}
	return r, r.ended()
}

// ended says why this node may not go on, if it may not.
func (r *Roster) ended() error {
	switch {
	case r.saved.Amnesia:
		return ErrAmnesia
	case r.saved.Superseded:
		return ErrSuperseded
	}
	return r.failure
}

func (r *Roster) recall(node int) (mark uint64, generation int64) {
	if r == nil {
		return 0, 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.saved.Marks[node-1], r.saved.Generations[node-1]
}

func errReplaced(node uint32) error {
	return fmt.Errorf("it is from a generation of node %d that has been replaced", node)
}

// admit returns a fault if a peer is not to be heard, and an error if this node must stop.
// Otherwise the peer's mark and generation are on disk.
func (r *Roster) admit(hello greeting) (fault, err error) {
	if r == nil {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.ended(); err != nil {
		return nil, err
	}
	mark, generation := &r.saved.Marks[hello.From-1], &r.saved.Generations[hello.From-1]
	changed := *mark != 0 && *mark != hello.FromMark
	// What a peer recalls of an earlier generation of this node is only out of date.
	superseded := hello.ToGeneration > r.saved.Generations[r.node-1]
	forgetful := hello.ToGeneration == r.saved.Generations[r.node-1] && hello.ToMark != 0 && hello.ToMark != r.saved.Marks[r.node-1]
	switch {
	case changed && forgetful:
		return fmt.Errorf("node %d and this node know each other by other data, so one has the folder of another cluster of the same name", hello.From), nil
	case hello.FromGeneration < *generation:
		return errReplaced(hello.From), nil
	case changed && (hello.FromGeneration == *generation || int(hello.From) == r.node):
		return fmt.Errorf("node %d has lost the data that it had, and can rejoin only with --replace", hello.From), nil
	case superseded || forgetful:
		r.saved.Superseded, r.saved.Amnesia = superseded, forgetful
		return nil, errors.Join(r.ended(), r.save())
	case *mark != hello.FromMark || *generation != hello.FromGeneration:
		*mark, *generation = hello.FromMark, hello.FromGeneration
		r.failure = r.save()
	}
	return nil, r.failure
}

func (r *Roster) save() error {
	text, err := json.Marshal(r.saved)
	if err != nil {
		return err
	}
	return replaceFile(r.path, r.path+".new", text)
}
