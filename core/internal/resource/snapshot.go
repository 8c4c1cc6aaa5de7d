package resource

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Snapshot saves some variables, logs and maps as a blob, and puts them back. Both happen in the
// background, while the node serves. Equal contents give equal handles, on any node.
//
// Writing <<>> begins a save of the parts as they are, and a read yields its handle once it is durable.
// Writing a handle blocks until the blob has been loaded beside the parts, and then is a write to each of them.
type Snapshot struct {
	blobs *Blobs
	parts func() []Part
	pace  *Pace

	saving  *save     // begun by a step that was taken, and not yet read
	offered plug.Blob // the last that was read
	loading *load
	failed  load // the last that did, whose blob is kept for the next try

	crampedUntil time.Time

	// What the current step has done.
	begun           *save
	read, installed bool
}

type save struct {
	parts  []frozenPart
	blob   plug.Blob
	covers int64 // of what the pace has counted
	done   bool
}

type load struct {
	blob    plug.Blob
	job     *job // nil once it has ended
	parts   []draftPart
	refusal error
}

// NewSnapshot makes the resource. It calls parts only in steps.
func NewSnapshot(parts func() []Part, blobs *Blobs, pace *Pace) *Snapshot {
	p := &Snapshot{blobs: blobs, parts: parts, pace: pace}
	blobs.wants = append(blobs.wants, p.wanted)
	return p
}

func (p *Snapshot) wanted() []plug.Blob {
	blobs := []plug.Blob{p.offered, p.failed.blob}
	if p.saving != nil {
		blobs = append(blobs, p.saving.blob)
	}
	if p.loading != nil {
		blobs = append(blobs, p.loading.blob)
	}
	return blobs
}

func (p *Snapshot) Read(s *machine.Step, _ Index) (value.Value, bool) {
	if p.begun != nil {
		value.Fail("a step cannot read the snapshot that it begins, which is saved after the step; read it in a later one")
	}
	if p.saving == nil || !p.saving.done || p.read {
		return value.Value{}, false
	}
	p.read = true
	s.Touch(p)
	return BlobHandle(p.saving.blob), true
}

func (p *Snapshot) Write(s *machine.Step, _ Index, v value.Value) bool {
	if isNoBlob(v) {
		return p.begin(s)
	}
	return p.install(s, blobOf(v))
}

func (p *Snapshot) begin(s *machine.Step) bool {
	if p.saving != nil && !p.read || p.begun != nil || !p.pace.due(s) || !p.hasRoom(s) {
		return false
	}
	p.begun = &save{covers: p.pace.received()}
	s.Touch(p)
	for _, part := range p.parts() {
		p.begun.parts = append(p.begun.parts, part.freeze())
	}
	return true
}

// hasRoom keeps a save from filling the disk only to fail. The log that it would have cut then grows in its place.
func (p *Snapshot) hasRoom(s *machine.Step) bool {
	if !s.Reached(p.crampedUntil) {
		return false
	}
	err := p.blobs.shelf.Room(p.pace.nextSize())
	if err != nil {
		p.blobs.warnings.Warn().Err(err).Msg("cannot yet save a snapshot, so the log is not cut")
		p.crampedUntil = s.After(time.Second, 0)
		s.Reached(p.crampedUntil) // so that the step is tried again
	}
	return err == nil
}

func (p *Snapshot) install(s *machine.Step, blob plug.Blob) bool {
	if p.loading == nil || p.loading.blob != blob {
		if p.installed {
			value.Fail("a step may install only one snapshot")
		}
		p.startLoading(blob)
	}
	if p.loading.job != nil {
		return false
	}
	if p.loading.refusal != nil {
		value.Fail("cannot install the snapshot: %v", p.loading.refusal)
	}
	for _, part := range p.loading.parts {
		part.Variable.Write(s, Index{}, part.value())
	}
	p.installed = true
	s.Touch(p)
	return true
}

func (p *Snapshot) startLoading(blob plug.Blob) {
	if old := p.loading; old != nil && old.job != nil {
		old.job.cancel()
	} else if old != nil {
		old.abandon()
	}
	l := &load{blob: blob}
	for _, part := range p.parts() {
		l.parts = append(l.parts, part.draft())
	}
	p.loading = l
	l.job = p.blobs.start("install snapshot "+blob.String(), func(ctx context.Context) error { return l.run(ctx, p.blobs.shelf) }, func(err error) {
		damaged := errors.Is(err, plug.ErrDamaged)
		switch {
		case err == nil || p.loading != l:
		case damaged && p.failed.blob == blob && errors.Is(p.failed.refusal, plug.ErrDamaged):
			l.refusal = errors.Join(err, errors.New("so is the copy that it was fetched from; if this goes on, start the node afresh with --replace"))
		default:
			p.loading, p.failed = nil, load{blob: blob, refusal: err}
		}
		if l.job = nil; p.loading != l {
			l.abandon()
		}
	})
}

// run fails only if another try may do better.
func (l *load) run(ctx context.Context, shelf Shelf) error {
	if err := shelf.Obtain(ctx, l.blob); err != nil {
		return err
	}
	file, err := shelf.Open(l.blob)
	if err != nil {
		return err
	}
	defer file.Close()
	l.refusal = readParts(ctx, file, l.parts)
	return nil
}

func (l *load) abandon() {
	for _, part := range l.parts {
		if part.bulk != nil {
			part.bulk.Abandon()
		}
	}
}

func (p *Snapshot) Keep() {
	if p.read {
		p.offered, p.saving = p.saving.blob, nil
		p.blobs.dropped()
	}
	if p.installed {
		p.pace.restart(p.pace.received(), p.loading.blob.Size)
		p.loading, p.failed = nil, load{}
		p.blobs.dropped()
	}
	if p.begun != nil {
		p.startSaving(p.begun)
	}
	p.begun, p.read, p.installed = nil, false, false
}

func (p *Snapshot) Discard() {
	if p.begun != nil {
		p.begun.release()
	}
	p.begun, p.read, p.installed = nil, false, false
}

func (p *Snapshot) startSaving(begun *save) {
	var blob plug.Blob
	size := p.pace.nextSize()
	p.saving, p.blobs.creating = begun, true
	p.blobs.start("save a snapshot", func(ctx context.Context) (err error) {
		if err := p.blobs.shelf.Room(size); err != nil {
			return err
		}
		blob, err = p.blobs.shelf.CreateBlob(func(w io.Writer) error { return writeParts(ctx, w, begun.parts) })
		return err
	}, func(err error) {
		if err != nil {
			p.startSaving(begun)
			return
		}
		begun.release()
		begun.blob, begun.done, p.blobs.creating = blob, true, false
		p.pace.restart(begun.covers, blob.Size)
	})
}

func (s *save) release() {
	for _, part := range s.parts {
		part.Release()
	}
	s.parts = nil
}

func (p *Snapshot) Poll() { p.blobs.Poll() }

func (p *Snapshot) Flush() error { return nil }
