package plug

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/internal/disk"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Blob names immutable bytes by their content, so a handle means the same on every node and after a restart.
type Blob struct {
	SHA256 [sha256.Size]byte
	Size   int64
}

func (b Blob) String() string { return hex.EncodeToString(b.SHA256[:]) }

func (b Blob) encode() *pluginv1.Blob {
	return &pluginv1.Blob{Sha256: b.SHA256[:], Size: uint64(b.Size)}
}

func decodeBlob(blob *pluginv1.Blob) (Blob, error) {
	if len(blob.GetSha256()) != sha256.Size || int64(blob.GetSize()) < 0 {
		return Blob{}, errors.New("a blob's handle is malformed")
	}
	return Blob{SHA256: [sha256.Size]byte(blob.Sha256), Size: int64(blob.Size)}, nil
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (n *Node) blobDir() string { return filepath.Join(n.Dir, "blobs") }

func (n *Node) blobPath(blob Blob) string { return filepath.Join(n.blobDir(), blob.String()) }

// removePartialBlobs clears away what a crash left half written.
func removePartialBlobs(dir string) error { return os.RemoveAll(filepath.Join(dir, "partial")) }

// CreateBlob stores what write produces, durably, where the module's partners can read it.
func (n *Node) CreateBlob(write func(io.Writer) error) (Blob, error) {
	partial := filepath.Join(n.blobDir(), "partial")
	if err := os.MkdirAll(partial, 0o700); err != nil {
		return Blob{}, err
	}
	file, err := os.CreateTemp(partial, "")
	if err != nil {
		return Blob{}, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	digest := sha256.New()
	if err := write(io.MultiWriter(&steadyFile{file: file}, digest)); err != nil {
		return Blob{}, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, file.Sync()); err != nil {
		return Blob{}, err
	}
	blob := Blob{SHA256: [sha256.Size]byte(digest.Sum(nil)), Size: size}
	if err := os.Rename(file.Name(), n.blobPath(blob)); err != nil {
		return Blob{}, err
	}
	return blob, n.syncBlobNames()
}

func (n *Node) syncBlobNames() error {
	return errors.Join(disk.Sync(n.blobDir()), disk.Sync(n.Dir))
}

// steadyFile syncs as it goes, so that no one sync holds up the stores on its disk, and leaves them their room.
type steadyFile struct {
	file     *os.File
	unsynced int
}

func (f *steadyFile) Write(data []byte) (int, error) {
	const stride = 8 << 20
	if f.unsynced += len(data); f.unsynced > stride {
		f.unsynced = 0
		if err := errors.Join(f.file.Sync(), store.CheckRoom(filepath.Dir(f.file.Name()), 2*stride)); err != nil {
			return 0, err
		}
	}
	return f.file.Write(data)
}

// RemoveBlob deletes one of the module's own blobs. A partner that is fetching it gets an error.
func (n *Node) RemoveBlob(blob Blob) error { return os.Remove(n.blobPath(blob)) }

// FetchBlob copies a blob from a port's partner to w. What was written counts only if it returns nil.
func (n *Node) FetchBlob(ctx context.Context, port int, blob Blob, w io.Writer) error {
	digest := sha256.New()
	for offset := int64(0); offset < blob.Size; {
		chunk, err := n.fetchChunk(ctx, port, blob, offset)
		if err != nil {
			return fmt.Errorf("cannot fetch blob %s: %w", blob, err)
		}
		if _, err := io.MultiWriter(w, digest).Write(chunk.Data); err != nil {
			return err
		}
		offset += int64(len(chunk.Data))
	}
	if [sha256.Size]byte(digest.Sum(nil)) != blob.SHA256 {
		return fmt.Errorf("blob %s is damaged: %w", blob, ErrDamaged)
	}
	return nil
}

// fetchChunk keeps one chunk in flight per link, so that a blob delays events by one chunk at most.
func (n *Node) fetchChunk(ctx context.Context, port int, blob Blob, offset int64) (*pluginv1.Chunk, error) {
	l := n.links[port]
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	answer := make(chan *pluginv1.Chunk, 1)
	n.sending.Lock()
	l.chunkID++
	l.chunk = answer
	request := &pluginv1.ChunkRequest{Id: l.chunkID, Blob: blob.encode(), Offset: uint64(offset)}
	n.write(&pluginv1.PluginFrame{Parcels: []*pluginv1.Parcel{{
		Port: uint32(port), Stream: l.stream.Load(), Content: &pluginv1.Parcel_ChunkRequest{ChunkRequest: request},
	}}})
	n.sending.Unlock()

	select {
	case chunk := <-answer:
		switch {
		case chunk.Error != "":
			return nil, errors.New(chunk.Error)
		case len(chunk.Data) == 0 && offset < blob.Size:
			return nil, fmt.Errorf("it ends after %d of %d bytes", offset, blob.Size)
		case crc32.Checksum(chunk.Data, castagnoli) != chunk.Crc32C:
			return nil, fmt.Errorf("the chunk at %d fails its checksum", offset)
		}
		return chunk, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// answer passes a chunk to the reader that asked for it, if that still waits. It needs Node.sending.
func (l *link) answer(chunk *pluginv1.Chunk) {
	if l.chunk != nil && chunk.GetId() == l.chunkID {
		l.chunk <- chunk
		l.chunk = nil
	}
}

func (n *Node) serveChunk(parcel *pluginv1.Parcel) {
	request := parcel.GetChunkRequest()
	data, path, err := n.readChunk(request)
	chunk := &pluginv1.Chunk{Id: request.GetId(), Data: data, Crc32C: crc32.Checksum(data, castagnoli), Path: path}
	if err != nil {
		chunk.Error = err.Error()
	}
	n.tell(&pluginv1.PluginFrame{Parcels: []*pluginv1.Parcel{{
		Port: parcel.Port, Stream: parcel.Stream, Content: &pluginv1.Parcel_Chunk{Chunk: chunk},
	}}})
}

func (n *Node) readChunk(request *pluginv1.ChunkRequest) (data []byte, path string, err error) {
	blob, err := decodeBlob(request.GetBlob())
	if err != nil {
		return nil, "", err
	}
	file, err := os.Open(n.blobPath(blob))
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	data = make([]byte, pluginv1.MaxChunk)
	count, err := file.ReadAt(data, int64(request.Offset))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, "", err
	}
	path, err = filepath.Abs(file.Name())
	return data[:count], path, err
}
