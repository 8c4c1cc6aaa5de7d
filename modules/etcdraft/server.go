package etcdraft

import (
	"context"
	"fmt"
	"io"
	"log"
	"strconv"
	"time"

	"go.etcd.io/raft/v3"

	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

const (
	heartbeatTicks = 2
	electionTicks  = 10
	batchBytes     = 1 << 20
	windowBytes    = 8 << 20 // sent to a follower and not acknowledged
	windowMessages = 256
	backlogBytes   = 64 << 20 // not committed; beyond this a leader drops proposals, as the contract allows
)

// roles are named as the module raft names them.
var roles = map[raft.StateType]string{
	raft.StateFollower: "follower", raft.StatePreCandidate: "probing", raft.StateCandidate: "candidate", raft.StateLeader: "leader",
}

// server is the state of the one goroutine that uses the library.
type server struct {
	node   *handwritten.Node
	raft   *raft.RawNode
	disk   *storage
	peers  *network
	stream stream
	soft   raft.SoftState
}

func serve(ctx context.Context, node *handwritten.Node, disk *storage, peers *network, outbox chan<- []handwritten.Event, tick time.Duration) (err error) {
	s := &server{node: node, disk: disk, peers: peers}
	s.raft, err = raft.NewRawNode(&raft.Config{
		ID: uint64(node.ID()), Storage: disk, Applied: disk.voting.GetCommit(),
		HeartbeatTick: heartbeatTicks, ElectionTick: electionTicks, PreVote: true, CheckQuorum: true,
		MaxSizePerMsg: batchBytes, MaxInflightMsgs: windowMessages, MaxInflightBytes: windowBytes, MaxUncommittedEntriesSize: backlogBytes,
		Logger: warnings{&raft.DefaultLogger{Logger: log.New(io.Discard, "", 0)}, node},
	})
	// A new cluster need not wait for a timeout, and a pre-vote disturbs no leader.
	if err == nil && node.ID() == 1 {
		err = s.raft.Campaign()
	}
	if err != nil {
		return err
	}
	s.report()
	node.Ready(nil)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		if err := s.settle(); err != nil {
			return err
		}
		if err := s.stream.fill(disk); err != nil {
			return err
		}
		// Without a leader nothing can be done about an event, so it waits in the link.
		var events <-chan []handwritten.Event
		if s.soft.Lead != raft.None {
			events = node.Receive()
		}
		var ready chan<- []handwritten.Event
		if len(s.stream.due) > 0 {
			ready = outbox
		}
		select {
		case <-ctx.Done():
			return nil
		case ready <- s.stream.due:
			s.stream.due = nil
		case batch := <-events:
			for _, event := range batch {
				s.onEvent(event)
			}
		case message := <-peers.inbox:
			// The library refuses only what it is safe to lose. One sync covers all that is waiting.
			_ = s.raft.Step(message)
			for range len(peers.inbox) {
				_ = s.raft.Step(<-peers.inbox)
			}
		case <-ticker.C:
			s.raft.Tick()
			if token := s.stream.barrier.overdue(); token != nil && s.soft.Lead != raft.None {
				s.raft.ReadIndex(token)
			}
		}
	}
}

// onEvent passes over Checkpoint, which only allows the log to be cut.
func (s *server) onEvent(event handwritten.Event) {
	switch event.Name {
	case handwritten.Close:
		s.stream = stream{}
	case "Resume":
		s.stream = resume(event.Stream, uint64(event.Args[0].Int))
	case "Propose":
		_ = s.raft.Propose(wrap(event.Args[0].Bytes)) // the contract lets a proposal be lost
	case "Barrier":
		s.raft.ReadIndex(s.stream.barrier.begin())
	}
}

// settle does all that the library asks. It must finish before the next event is taken: a lone leader
// answers a barrier at once, which is right only after it has committed an entry of its own term.
func (s *server) settle() error {
	for s.raft.HasReady() {
		ready := s.raft.Ready()
		if err := s.disk.save(ready); err != nil {
			return fmt.Errorf("cannot write %s: %w", storageFile, err)
		}
		for _, message := range ready.Messages {
			if err := s.peers.send(message); err != nil {
				return err
			}
		}
		for _, answer := range ready.ReadStates {
			s.stream.barrier.answer(answer)
		}
		if ready.SoftState != nil {
			s.soft = *ready.SoftState
		}
		if ready.SoftState != nil || ready.HardState != nil {
			s.report()
		}
		s.raft.Advance(ready)
	}
	return nil
}

func (s *server) report() {
	s.node.Report(map[string]string{
		"role":   roles[s.soft.RaftState],
		"leader": strconv.FormatUint(s.soft.Lead, 10),
		"term":   strconv.FormatUint(s.disk.voting.GetTerm(), 10),
	})
}

// warnings passes on the library's warnings and errors, and drops its running commentary.
type warnings struct {
	raft.Logger
	node *handwritten.Node
}

func (w warnings) Warningf(format string, args ...any) { w.node.Warn(fmt.Sprintf(format, args...)) }
func (w warnings) Errorf(format string, args ...any)   { w.Warningf(format, args...) }
