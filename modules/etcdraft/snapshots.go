package etcdraft

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

// usualFailures is how many fetches in a row may fail in silence. A blob is often replaced just as it is asked for.
const usualFailures = 5

// snapshots are those that may become the log's base. None does until its blob is durable on this node.
type snapshots struct {
	offered  base   // the consumer's latest checkpoint, while an earlier one is in hand
	own      *fetch // that earlier one
	sent     *fetch // the leader's, and the message that named it
	message  *raftpb.Message
	ended    chan *fetch
	failures int
}

type fetch struct {
	base
	cancel context.CancelFunc
	err    error
	held   time.Time // since when; zero while the blob is on its way
}

func (s *server) startFetch(ctx context.Context, b base) *fetch {
	ctx, cancel := context.WithCancel(ctx)
	f := &fetch{base: b, cancel: cancel}
	s.background.Go(func() {
		defer cancel()
		f.err = s.node.ObtainBlob(ctx, blobListener, b.blob)
		select {
		case s.snapshots.ended <- f:
		case <-ctx.Done():
		}
	})
	return f
}

// onSnapshot holds back a leader's message, since the library acknowledges a snapshot as soon as it sees one.
func (s *server) onSnapshot(ctx context.Context, message *raftpb.Message) {
	b, err := baseOf(message.GetSnapshot())
	switch sent := s.snapshots.sent; {
	case err != nil:
		s.node.Warn(err.Error())
	case b.slot <= s.disk.voting.GetCommit() || message.GetTerm() < s.disk.voting.GetTerm():
		_ = s.raft.Step(message) // which installs nothing
	case sent != nil && sent.blob == b.blob:
		s.snapshots.message = message
	default:
		if sent != nil {
			sent.cancel()
		}
		s.snapshots.sent, s.snapshots.message = s.startFetch(ctx, b), message
	}
}

// onFetched gives up after a failure. A leader sends its snapshot again, and a consumer offers a later one.
func (s *server) onFetched(f *fetch) {
	all := &s.snapshots
	switch {
	case f == all.sent:
		if f.err == nil {
			_ = s.raft.Step(all.message)
		}
		all.sent, all.message = nil, nil
	case f != all.own:
		return
	case f.err == nil:
		f.held = time.Now()
	default:
		all.own = nil
	}
	if f.err == nil {
		all.failures = 0
	} else if all.failures++; all.failures%(usualFailures+1) == 0 {
		s.node.Warn(fmt.Sprintf("cannot yet get blob %s: %v", f.blob, f.err))
	}
}

// compact cuts the log at the consumer's checkpoints. It comes after settle, when the library has no use for committed entries.
func (s *server) compact(ctx context.Context) error {
	all := &s.snapshots
	if own := all.own; own != nil && !own.held.IsZero() && (time.Since(own.held) > s.patience || !s.followerLacks(own.slot)) {
		if all.own = nil; own.slot > s.disk.base.slot {
			if err := s.disk.cut(own.base); err != nil {
				return err
			}
		}
	}
	if all.own == nil && all.offered.slot > s.disk.base.slot {
		all.own, all.offered = s.startFetch(ctx, all.offered), base{}
	}
	return nil
}

func (s *server) followerLacks(slot uint64) (lacks bool) {
	s.withFollowers(func(id uint64, progress tracker.Progress) {
		lacks = lacks || progress.Match < slot && s.ticks-s.contacts[id].heard <= 2*electionTicks
	})
	return lacks
}

// resendSnapshots has the library probe the followers that it sent one to. It would wait for ever if that was lost.
func (s *server) resendSnapshots() {
	var waiting []uint64
	s.withFollowers(func(id uint64, progress tracker.Progress) {
		if progress.State == tracker.StateSnapshot {
			waiting = append(waiting, id)
		}
	})
	for _, id := range waiting {
		s.raft.ReportSnapshot(id, raft.SnapshotFailure)
	}
}

// prune removes the blobs that nothing names.
func (s *server) prune() {
	keep := []handwritten.Handle{s.disk.base.blob}
	for _, f := range []*fetch{s.snapshots.own, s.snapshots.sent} {
		if f != nil {
			keep = append(keep, f.blob)
		}
	}
	for _, event := range slices.Concat(s.sending, s.stream.due) {
		if event.Name == "Restore" {
			keep = append(keep, event.Args[1].Blob)
		}
	}
	if err := s.node.KeepBlobs(keep...); err != nil {
		s.node.Warn(fmt.Sprintf("cannot remove an old blob: %v", err))
	}
}
