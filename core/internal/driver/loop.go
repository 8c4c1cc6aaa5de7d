package driver

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Lazily durable writes are committed when they are this old or this large.
const (
	lazyDelay = time.Second
	lazyBytes = 1 << 20
)

func (p Program) run(ctx context.Context, host *plug.Node) (err error) {
	cluster, start, err := p.configure(host.Count, host.Cluster, host.Settings)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	n := &Node{bindings: p.Bindings, cluster: cluster, plug: host, lifetime: ctx, backup: p.Backup, bell: resource.NewBell(),
		resources: map[string]resource.Resource{},
		machine:   machine.New(rand.Uint64(), func(v value.Value) { host.Log.Info().Msg(value.Printed(v)) })}
	err = n.open()
	for _, detector := range n.detectors {
		defer detector.Close()
	}
	if n.store != nil {
		defer func() {
			if stop(); n.blobs != nil {
				n.blobs.Close()
			}
			err = errors.Join(err, n.store.Close())
		}()
	}
	if err != nil {
		return err
	}
	if host.Record != "" {
		if n.recorder, err = newRecorder(host.Record, p); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, n.recorder.log.Close()) }()
	}
	if err := value.Catch(func() { start(n) }); err != nil {
		return err
	}
	if n.store != nil {
		if err := errors.Join(n.store.CheckClaimed(), n.store.CheckRecords(p.Records)); err != nil {
			return err
		}
	}
	if n.recorder != nil {
		if err := n.recorder.begin(p, n); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, serve := range append(n.services, n.announce, n.loop) {
		group.Go(func() error { return serve(ctx) })
	}
	return group.Wait()
}

// loop takes input, runs steps, syncs, and only then sends. Batches are whatever came during the last turn.
func (n *Node) loop(ctx context.Context) error {
	alarm := time.NewTimer(0)
	var commitBy time.Time
	for {
		var events <-chan []plug.Event
		if !slices.ContainsFunc(n.ports, (*resource.Port).Saturated) {
			events = n.plug.Receive()
		}
		var arrived []plug.Event
		select {
		case <-ctx.Done():
			if err := n.commit(); err != nil {
				return err
			}
			return n.recorder.mark(record.Stop)
		case arrived = <-events:
		case <-n.bell:
		case <-n.plug.Drained():
		case <-alarm.C:
		}
		// Whoever woke the loop has had it run next. Others that are ready to run may have input for the same batch.
		runtime.Gosched()
		if err := n.takeInput(arrived, events); err != nil {
			return err
		}
		now := time.Now()
		again, err := n.machine.Run(now)
		if err != nil {
			n.recorder.failed(err)
			return err
		}
		if n.mustSync {
			if err := n.commit(); err != nil {
				return err
			}
		}
		if err := n.sendOutput(); err != nil {
			return err
		}
		if commitBy, err = n.commitLazily(now, commitBy); err != nil {
			return err
		}
		if again.IsZero() || !commitBy.IsZero() && commitBy.Before(again) {
			again = commitBy
		}
		if !again.IsZero() {
			alarm.Reset(time.Until(again))
		}
	}
}

// takeInput gathers all that is ready, whichever part of it ended the wait.
func (n *Node) takeInput(arrived []plug.Event, events <-chan []plug.Event) error {
	if arrived == nil {
		select {
		case arrived = <-events:
		default:
		}
	}
	select {
	case <-n.bell:
	default:
	}
	n.recorder.arrived(arrived)
	n.pace.Count(arrived)
	for _, event := range n.saves.visible(arrived) {
		if err := n.ports[event.Port].Deliver(event); err != nil {
			return err
		}
	}
	for _, device := range n.devices {
		device.Poll()
	}
	return nil
}

func (n *Node) sendOutput() error {
	if err := n.recorder.mark(record.Release); err != nil {
		return err
	}
	for _, device := range n.devices {
		if err := device.Flush(); err != nil {
			return err
		}
	}
	if err := n.saves.serve(); err != nil {
		return err
	}
	return n.machine.Inspect(n.publishReport)
}

func (n *Node) commit() error {
	if n.mustSync = false; n.store == nil {
		return nil
	}
	if err := n.recorder.mark(record.Commit); err != nil {
		return err
	}
	return n.store.Commit()
}

// commitLazily commits if that is due, and returns when it next will be, or the zero time.
func (n *Node) commitLazily(now, due time.Time) (time.Time, error) {
	switch {
	case n.store == nil || n.store.Unsaved() == 0:
		return time.Time{}, nil
	case n.store.Unsaved() > lazyBytes || !due.IsZero() && !now.Before(due):
		return time.Time{}, n.commit()
	case due.IsZero():
		return now.Add(lazyDelay), nil
	}
	return due, nil
}
