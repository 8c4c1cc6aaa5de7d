package resource

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// keptBlobs is how many of the blobs that it last made or installed a node keeps.
const keptBlobs = 4

// Snapshot saves some variables, logs and maps as a blob when it is read, and puts them back when it is written.
// The spec sees a handle. Equal contents give equal handles, on any node.
//
// An install is a write to each part, so it commits with the rest of its step. One whose blob is not
// on this node blocks until that has been fetched.
type Snapshot struct {
	*fetcher
	parts func() []Part
	kept  *Variable // the names of blobs, the newest last
	dirty bool      // there may be blobs to remove

	// A step that blocks is tried many times, so the last blob is remembered with what it was made of.
	made   plug.Blob
	madeOf []value.Value
	asked  plug.Blob
}

// NewSnapshot makes the resource. It fetches from the partners of host's first ports, and from peers.
// It calls parts only in steps, and is idle until Serve.
func NewSnapshot(name string, parts func() []Part, host *plug.Node, ports int, peers Peers, bell Bell, disk Disk) *Snapshot {
	return &Snapshot{fetcher: newFetcher(host, ports, peers, bell), parts: parts, dirty: true,
		kept: NewVariable(name, peers.Node, disk.Variable(name+"/blobs", value.EmptySeq), disk.MustSync)}
}

func (p *Snapshot) Read(s *machine.Step, _ Index) (value.Value, bool) {
	parts := p.parts()
	var contents []value.Value
	for _, part := range parts {
		contents = append(contents, part.Variable.current())
	}
	if !slices.Equal(contents, p.madeOf) {
		blob, err := p.host.CreateBlob(func(w io.Writer) error { return writeParts(w, parts) })
		if err != nil {
			value.Fail("cannot save a snapshot: %v", err)
		}
		p.made, p.madeOf, p.dirty = blob, contents, true
	}
	p.retain(s, p.made)
	return BlobHandle(p.made), true
}

func (p *Snapshot) Write(s *machine.Step, _ Index, handle value.Value) bool {
	blob := blobOf(handle)
	encoded, found := p.load(blob)
	if !found {
		p.asked = blob
		p.ask(blob)
		return false
	}
	parts := p.parts()
	for i, contents := range readParts(encoded, parts) {
		parts[i].Variable.Write(s, Index{}, contents)
	}
	p.retain(s, blob)
	return true
}

// load takes a damaged blob for a missing one, since another node may have it whole.
func (p *Snapshot) load(blob plug.Blob) (encoded []byte, found bool) {
	encoded, err := os.ReadFile(p.path(blob.String()))
	if err == nil && sha256.Sum256(encoded) == blob.SHA256 {
		return encoded, true
	}
	if err == nil {
		p.host.Log.Warn().Msgf("snapshot %s is damaged, and will be fetched again", blob)
		p.madeOf, err = nil, p.host.RemoveBlob(blob)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		value.Fail("cannot read a snapshot: %v", err)
	}
	return nil, false
}

func (p *Snapshot) retain(s *machine.Step, blob plug.Blob) {
	name, names := value.String(blob.String()), value.Items(p.kept.current())
	if len(names) > 0 && value.Equal(names[len(names)-1], name) {
		return
	}
	names = append(slices.DeleteFunc(slices.Clone(names), func(v value.Value) bool { return value.Equal(v, name) }), name)
	p.kept.Write(s, Index{}, value.Tuple(names[max(len(names)-keptBlobs, 0):]...))
	p.dirty = true
}

func (p *Snapshot) Poll() {}

// Flush removes blobs only now that the steps which replaced them are synced.
func (p *Snapshot) Flush() error {
	if !p.dirty {
		return nil
	}
	p.dirty = false
	wanted := []string{p.made.String(), p.asked.String()}
	for _, name := range value.Items(p.kept.current()) {
		wanted = append(wanted, name.Text())
	}
	entries, err := os.ReadDir(p.path(""))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !entry.IsDir() && !slices.Contains(wanted, entry.Name()) {
			err = errors.Join(err, os.Remove(p.path(entry.Name())))
		}
	}
	return err
}

func (f *fetcher) path(name string) string { return filepath.Join(f.host.Dir, "blobs", name) }
