package etcdraft

import (
	"testing"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
)

func TestReplacementVotesAsItsEarlierLifeMightHave(t *testing.T) {
	const generation = 7
	from := func(peer uint64, kind uint8, addressee, term uint64, log reach) parcel {
		return parcel{header: header{kind, addressee}, from: peer, generation: 3, message: &raftpb.Message{
			Type: raftpb.MsgVote.Enum(), From: &peer, Term: &term, LogTerm: &log.term, Index: &log.slot}}
	}
	dir, furthest := t.TempDir(), reach{4, 10}
	s := &server{generation: generation, disk: open(t, dir), peers: &network{self: 1, inbox: make(chan parcel, 4)},
		contacts: map[uint64]*contact{2: {}, 3: {}}}
	s.peers.inbox <- from(2, welcomeFrame, generation, 5, reach{3, 20})
	s.peers.inbox <- from(2, welcomeFrame, generation, 5, reach{3, 20})
	s.peers.inbox <- from(3, welcomeFrame, generation-1, 1, reach{})
	s.peers.inbox <- from(3, welcomeFrame, generation, 4, furthest)
	must(t, s.rejoin(t.Context(), nil))
	must(t, s.disk.db.Close())
	s.disk = open(t, dir)

	outlived := from(3, raftFrame, generation, 6, furthest)
	outlived.generation--
	for name, c := range map[string]struct {
		canvass parcel
		granted bool
	}{
		"in a term that it may have voted in": {from(3, raftFrame, generation, 5, furthest), false},
		"on a log that is behind":             {from(2, raftFrame, generation, 6, reach{3, 20}), false},
		"asked of its earlier life":           {from(3, raftFrame, 0, 6, furthest), false},
		"asked by a peer's earlier life":      {outlived, false},
		"in a new term, on the furthest log":  {from(3, raftFrame, generation, 6, furthest), true},
	} {
		var err error
		s.raft, err = raft.NewRawNode(&raft.Config{ID: 1, Storage: s.disk, HeartbeatTick: 1, ElectionTick: 2, MaxInflightMsgs: 1})
		must(t, err)
		must(t, s.onParcel(t.Context(), c.canvass))
		if answers := s.raft.Ready().Messages; c.granted != (len(answers) == 1 && !answers[0].GetReject()) {
			t.Errorf("a vote %s: got %v", name, answers)
		}
	}
}
