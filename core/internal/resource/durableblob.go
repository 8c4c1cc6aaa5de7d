package resource

import (
	"context"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// DurableBlob is a durable variable that holds a blob's handle, and with it the bytes. A write blocks
// until they are on this node, so a node that has stored a handle never depends on another for them.
type DurableBlob struct {
	*Variable
	blobs   *Blobs
	asked   plug.Blob
	fetch   *job // nil once asked is here
	awaited []plug.Blob
}

// NewDurableBlob makes the resource. It starts as <<>>, which stands for no blob and may be written too.
func NewDurableBlob(name string, node int, blobs *Blobs, disk Disk) *DurableBlob {
	d := &DurableBlob{blobs: blobs}
	d.Variable = NewVariable(name, node, disk.Variable(name, value.EmptySeq), func() {
		disk.MustSync()
		blobs.dropped()
	})
	blobs.wants = append(blobs.wants, d.wanted)
	return d
}

func isNoBlob(v value.Value) bool {
	return v.Kind() == value.KindFunction && value.Cardinality(value.Domain(v)) == 0
}

// wanted includes what a partner was told of, since it cannot get past that event without the bytes.
func (d *DurableBlob) wanted() []plug.Blob {
	d.awaited = d.blobs.shelf.Awaited()
	if handle := d.current(); !isNoBlob(handle) {
		return append(slices.Clone(d.awaited), d.asked, blobOf(handle))
	}
	return append(slices.Clone(d.awaited), d.asked)
}

func (d *DurableBlob) Write(s *machine.Step, at Index, handle value.Value) bool {
	if !isNoBlob(handle) && !value.Equal(handle, d.current()) && !d.holds(blobOf(handle)) {
		return false
	}
	return d.Variable.Write(s, at, handle)
}

func (d *DurableBlob) holds(blob plug.Blob) bool {
	if blob == d.asked {
		return d.fetch == nil
	}
	if d.fetch != nil {
		d.fetch.cancel()
	}
	var fetch *job
	fetch = d.blobs.start("get blob "+blob.String(), func(ctx context.Context) error { return d.blobs.shelf.Obtain(ctx, blob) }, func(err error) {
		if d.fetch != fetch {
			return
		}
		if d.fetch = nil; err != nil {
			d.asked = plug.Blob{} // so that it is asked for again only if a step still wants it
		}
	})
	d.asked, d.fetch = blob, fetch
	return false
}

func (d *DurableBlob) Poll() {
	if len(d.awaited) > 0 && len(d.blobs.shelf.Awaited()) < len(d.awaited) {
		d.blobs.untidy = true
	}
	d.blobs.Poll()
}

func (d *DurableBlob) Flush() error { return nil }
