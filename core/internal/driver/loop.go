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
	n := p.newNode(ctx, cluster, host, rand.Uint64())
	err = n.open(n.openStore, n.openDevice)
	for _, detector := range n.detectors {
		defer detector.Close()
	}
	defer func() {
		if stop(); n.blobs != nil {
			n.blobs.Close()
		}
		if n.store != nil {
			err = errors.Join(err, n.store.Close())
		}
	}()
	if err != nil {
		return err
	}
	if host.Record != "" {
		if n.recorder, err = newRecorder(host.Record, p); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, n.recorder.log.Close()) }()
	}
	if err := p.startProcesses(n, start); err != nil {
		return err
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

func (p Program) newNode(lifetime context.Context, cluster *Cluster, host *plug.Node, seed uint64) *Node {
	return &Node{bindings: p.Bindings, cluster: cluster, plug: host, lifetime: lifetime, backup: p.Backup, bell: resource.NewBell(),
		resources: map[string]resource.Resource{},
		machine:   machine.New(seed, func(v value.Value) { host.Log.Info().Msg(value.Printed(v)) })}
}

// startProcesses fails if the stored data does not fit them.
func (p Program) startProcesses(n *Node, start func(*Node)) error {
	if err := value.Catch(func() { start(n) }); err != nil || n.store == nil {
		return err
	}
	return errors.Join(n.store.CheckClaimed(), n.store.CheckRecords(p.Records))
}

// loop takes a turn whenever there is cause. Batches are whatever came during the last one.
func (n *Node) loop(ctx context.Context) error {
	for alarm := time.NewTimer(0); ; {
		var events <-chan []plug.Event
		if !n.saturated() {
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
		if arrived == nil {
			select {
			case arrived = <-events:
			default:
			}
		}
		again, err := n.turn(time.Now(), arrived)
		if err != nil {
			return err
		}
		if !again.IsZero() {
			alarm.Reset(time.Until(again))
		}
	}
}

// saturated lets a Close through, since that may be what frees a step that waits for a blob.
func (n *Node) saturated() bool {
	for i, port := range n.ports {
		if n.plug.Stream(i) != port.LatestStream() {
			return false
		}
	}
	return slices.ContainsFunc(n.ports, (*resource.Port).Saturated)
}

// turn takes input, runs steps, syncs, and only then sends.
// It returns when the next is due if no input comes first, or the zero time for never.
func (n *Node) turn(now time.Time, arrived []plug.Event) (again time.Time, err error) {
	if err := n.takeInput(arrived); err != nil {
		return again, err
	}
	if again, err = n.machine.Run(now); err != nil {
		n.recorder.failed(err)
		return again, err
	}
	if n.mustSync {
		if err := n.commit(); err != nil {
			return again, err
		}
	}
	if err := n.sendOutput(); err != nil {
		return again, err
	}
	reportBy, err := n.publishReport(now)
	if err != nil {
		return again, err
	}
	n.commitBy, err = n.commitLazily(now, n.commitBy)
	return earlier(earlier(again, reportBy), n.commitBy), err
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// takeInput gathers all that is ready, whichever part of it ended the wait.
func (n *Node) takeInput(arrived []plug.Event) error {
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
	return n.saves.serve()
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
