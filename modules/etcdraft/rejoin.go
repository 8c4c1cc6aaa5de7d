package etcdraft

import (
	"context"
	"errors"
	"time"

	"go.etcd.io/bbolt"
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
)

// reach is how far a log goes, by which elections compare logs.
type reach struct{ term, slot uint64 }

func reachOf(message *raftpb.Message) reach { return reach{message.GetLogTerm(), message.GetIndex()} }

func (r reach) below(other reach) bool {
	return r.term < other.term || r.term == other.term && r.slot < other.slot
}

func further(a, b reach) reach {
	if a.below(b) {
		return b
	}
	return a
}

// rejoin follows the rule that the module raft is checked with. A node that has lost its data has forgotten its votes and
// the entries that it acknowledged. Each of those went to another node, so it takes no part until all the others have told
// it their terms and how far their logs reach. From then on it acts as if it had voted in the latest of those terms,
// and in elections as if it held the furthest of those logs.
func (s *server) rejoin(ctx context.Context, ticks <-chan time.Time) error {
	var term uint64
	var floor reach
	for welcomed := map[uint64]bool{}; len(welcomed) < len(s.contacts); {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
			for peer := range s.contacts {
				if !welcomed[peer] {
					if err := s.send(rejoinFrame, &raftpb.Message{To: &peer}); err != nil {
						return err
					}
				}
			}
		case p := <-s.peers.inbox:
			if sender := s.contacts[p.from]; p.Kind == welcomeFrame && p.Addressee == s.generation && p.generation >= sender.generation {
				welcomed[p.from], sender.generation = true, p.generation
				term, floor = max(term, p.message.GetTerm()), further(floor, reachOf(p.message))
			}
		}
	}
	return s.disk.join(s.generation, term, s.peers.self, floor)
}

func (s *storage) join(generation, term, self uint64, floor reach) error {
	s.joined, s.floor, s.voting = generation, floor, &raftpb.HardState{Term: &term, Vote: &self, Commit: new(s.voting.GetCommit())}
	return s.update(0, func(tx *bbolt.Tx) error {
		return errors.Join(put(tx.Bucket(stateBucket), joinedKey, nil, generation, floor.term, floor.slot), s.putVoting(tx))
	})
}

func (s *server) welcome(peer uint64) error {
	if err := s.settle(); err != nil {
		return err
	}
	own := further(reach{s.disk.last.term, s.disk.last.slot}, s.disk.floor)
	return s.send(welcomeFrame, &raftpb.Message{To: &peer, Term: new(s.disk.voting.GetTerm()), LogTerm: &own.term, Index: &own.slot})
}

// forgetFollowers is for when one has been replaced. The library never lowers what it takes a follower to hold
// within a term, so a leader starts again, and stands at once for the next.
func (s *server) forgetFollowers() error {
	if err := s.settle(); err != nil || s.soft.RaftState != raft.StateLeader {
		return err
	}
	if err := s.start(); err != nil {
		return err
	}
	return s.raft.Step(&raftpb.Message{Type: raftpb.MsgTimeoutNow.Enum(), Term: new(s.disk.voting.GetTerm())})
}

// canvassesBelow reports whether a message, to or from this node, asks for a vote on a log that may lack what its earlier life acknowledged.
func canvassesBelow(message *raftpb.Message, floor reach) bool {
	kind := message.GetType()
	return (kind == raftpb.MsgVote || kind == raftpb.MsgPreVote) && reachOf(message).below(floor)
}
