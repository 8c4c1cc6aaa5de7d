package etcdraft

import (
	"context"
	"fmt"
	"io"
	"log"
	"strconv"
	"sync"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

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
	timing
	node       *handwritten.Node
	generation uint64
	raft       *raft.RawNode
	disk       *storage
	peers      *network
	contacts   map[uint64]*contact
	soft       raft.SoftState
	ticks      int
	stream     stream
	sending    []handwritten.Event // to the consumer, in the background
	snapshots  snapshots
	background sync.WaitGroup
}

// contact is what the server knows of a peer.
type contact struct {
	generation uint64
	heard      int // the tick of its last message
	probed     int // the tick of the last answer to a heartbeat that had it probed
}

func newServer(node *handwritten.Node, times timing, disk *storage, peers *network) (*server, error) {
	s := &server{timing: times, node: node, generation: uint64(node.Generation()), disk: disk, peers: peers,
		contacts: map[uint64]*contact{}, snapshots: snapshots{ended: make(chan *fetch)}}
	for peer := range peers.queues {
		known, err := peers.roster.life(peer)
		if err != nil {
			return nil, err
		}
		s.contacts[peer] = &contact{generation: known.Generation}
	}
	return s, nil
}

// start makes the library's state from what is stored.
func (s *server) start() (err error) {
	s.soft = raft.SoftState{}
	s.raft, err = raft.NewRawNode(&raft.Config{
		ID: uint64(s.node.ID()), Storage: s.disk, Applied: s.disk.voting.GetCommit(),
		HeartbeatTick: heartbeatTicks, ElectionTick: electionTicks, PreVote: true, CheckQuorum: true,
		MaxSizePerMsg: batchBytes, MaxInflightMsgs: windowMessages, MaxInflightBytes: windowBytes, MaxUncommittedEntriesSize: backlogBytes,
		Logger: warnings{&raft.DefaultLogger{Logger: log.New(io.Discard, "", 0)}, s.node},
	})
	s.report()
	return err
}

func (s *server) serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer s.background.Wait()
	defer stop()
	ticker := time.NewTicker(s.tick)
	defer ticker.Stop()
	s.node.Ready(nil)
	if s.disk.joined != s.generation {
		s.node.Report(map[string]string{"role": "rejoining"})
		if err := s.rejoin(ctx, ticker.C); err != nil || ctx.Err() != nil {
			return err
		}
	}
	err := s.start()
	// A new cluster need not wait for a timeout, and a pre-vote disturbs no leader.
	if err == nil && s.node.ID() == 1 {
		err = s.raft.Campaign()
	}
	for sent := make(chan error, 1); err == nil && ctx.Err() == nil; {
		if err = s.catchUp(ctx, sent); err == nil {
			err = s.await(ctx, ticker.C, sent)
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// catchUp does all that follows from what has happened.
func (s *server) catchUp(ctx context.Context, sent chan<- error) error {
	if err := s.settle(); err != nil {
		return err
	}
	if err := s.stream.fill(s.disk); err != nil {
		return err
	}
	// Send waits for a slow consumer, and Raft must go on meanwhile.
	if events := s.stream.due; s.sending == nil && len(events) > 0 {
		s.sending, s.stream.due = events, nil
		s.background.Go(func() { sent <- s.node.Send(ctx, events...) })
	}
	return s.compact(ctx)
}

// await acts on the next thing that happens.
func (s *server) await(ctx context.Context, ticks <-chan time.Time, sent <-chan error) (err error) {
	// Without a leader nothing can be done about an event, so it waits in the link.
	var events <-chan []handwritten.Event
	if s.soft.Lead != raft.None {
		events = s.node.Receive()
	}
	select {
	case <-ctx.Done():
	case err = <-sent:
		s.sending = nil
	case batch := <-events:
		for _, event := range batch {
			if err := s.onEvent(event); err != nil {
				return err
			}
		}
	case p := <-s.peers.inbox:
		// One sync covers all that is waiting.
		err = s.onParcel(ctx, p)
		for waiting := len(s.peers.inbox); waiting > 0 && err == nil; waiting-- {
			err = s.onParcel(ctx, <-s.peers.inbox)
		}
	case f := <-s.snapshots.ended:
		s.onFetched(f)
	case <-ticks:
		s.onTick()
	}
	return err
}

func (s *server) onTick() {
	if s.ticks++; s.ticks%electionTicks == 0 {
		s.prune()
		s.resendSnapshots()
	}
	s.raft.Tick()
	if token := s.stream.barrier.overdue(); token != nil && s.soft.Lead != raft.None {
		s.raft.ReadIndex(token)
	}
}

func (s *server) onEvent(event handwritten.Event) error {
	switch event.Name {
	case handwritten.Close:
		s.stream = stream{}
	case "Resume":
		s.stream = resume(event.Stream, uint64(event.Args[0].Int))
	case "Propose":
		_ = s.raft.Propose(wrap(event.Args[0].Bytes)) // the contract lets a proposal be lost
	case "Barrier":
		s.raft.ReadIndex(s.stream.barrier.begin())
	case "Checkpoint":
		offered, err := s.disk.baseFor(uint64(event.Args[0].Int), event.Args[1].Blob)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", storageFile, err)
		}
		s.snapshots.offered = offered
	}
	return nil
}

// onParcel lets nothing pass between a node and an earlier life of another, once it has heard from the later one.
func (s *server) onParcel(ctx context.Context, p parcel) error {
	sender := s.contacts[p.from]
	if p.generation < sender.generation {
		return nil
	}
	if p.generation > sender.generation {
		if err := s.forgetFollowers(); err != nil {
			return err
		}
		sender.generation = p.generation
	}
	sender.heard = s.ticks
	switch {
	case p.Kind == rejoinFrame:
		return s.welcome(p.from)
	case p.Kind != raftFrame || p.Addressee != s.generation || canvassesBelow(p.message, s.disk.floor) || s.probesAgain(p):
	case p.message.GetType() == raftpb.MsgSnap:
		s.onSnapshot(ctx, p.message)
	default:
		_ = s.raft.Step(p.message) // the library refuses only what it is safe to lose
	}
	return nil
}

// probesAgain picks out all but one answer to a heartbeat each tick from a follower that is being probed. The library reads
// and sends a whole batch for each, and a node that comes back answers a heartbeat for every barrier that it missed.
func (s *server) probesAgain(p parcel) (again bool) {
	if p.message.GetType() == raftpb.MsgHeartbeatResp {
		s.withFollowers(func(id uint64, progress tracker.Progress) {
			if sender := s.contacts[id]; id == p.from && progress.State == tracker.StateProbe {
				again, sender.probed = sender.probed == s.ticks, s.ticks
			}
		})
	}
	return again
}

// withFollowers visits none unless this node leads.
func (s *server) withFollowers(visit func(id uint64, progress tracker.Progress)) {
	if s.soft.RaftState != raft.StateLeader {
		return
	}
	s.raft.WithProgress(func(id uint64, _ raft.ProgressType, progress tracker.Progress) {
		if s.contacts[id] != nil {
			visit(id, progress)
		}
	})
}

func (s *server) send(kind uint8, message *raftpb.Message) error {
	if canvassesBelow(message, s.disk.floor) {
		return nil
	}
	return s.peers.send(header{kind, s.contacts[message.GetTo()].generation}, message)
}

// settle does all that the library asks. It must finish before the next event is taken: a lone leader
// answers a barrier at once, which is right only after it has committed an entry of its own term.
func (s *server) settle() error {
	for s.raft.HasReady() {
		ready := s.raft.Ready()
		if err := s.disk.save(ready); err != nil {
			return err
		}
		for _, message := range ready.Messages {
			if err := s.send(raftFrame, message); err != nil {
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
