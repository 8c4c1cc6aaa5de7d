package plug

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// fetchStall is how long a source of a blob may send nothing.
const fetchStall = 5 * time.Second

// Shelf is a module's folder of blobs, and the ways to fill it: from its partners, and from itself on other nodes.
type Shelf struct {
	*Node
	Listener net.Listener // nil if it shares nothing with other nodes
	Peers    []string     // their addresses
}

// Shelf returns the module's blobs. With the name of one of its listeners, nodes share them there.
func (n *Node) Shelf(listener string) *Shelf {
	s := &Shelf{Node: n}
	if listener == "" {
		return s
	}
	s.Listener = n.Listener(listener)
	for id := 1; id <= n.Count; id++ {
		if id != n.ID {
			s.Peers = append(s.Peers, n.Address(id, listener))
		}
	}
	return s
}

func (s *Shelf) route() string { return fmt.Sprintf("/%d/blobs/", s.Cluster) }

// Share serves the blobs to other nodes until ctx ends, and then closes the listener.
func (s *Shelf) Share(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+s.route()+"{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, os.DirFS(s.blobDir()), r.PathValue("name"))
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: fetchStall}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(s.Listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// Obtain makes one attempt to put a blob on the shelf, durably.
func (s *Shelf) Obtain(ctx context.Context, blob Blob) error {
	if err := s.fetch(ctx, blob); err != nil {
		return err
	}
	s.tellTaken(blob)
	return nil
}

func (n *Node) tellTaken(blob Blob) {
	for port, l := range n.links {
		n.tell(&pluginv1.PluginFrame{Parcels: []*pluginv1.Parcel{{Port: uint32(port), Stream: l.stream.Load(),
			Content: &pluginv1.Parcel_ChunkRequest{ChunkRequest: &pluginv1.ChunkRequest{Blob: blob.encode(), Taken: true}}}}})
	}
}

func (s *Shelf) fetch(ctx context.Context, blob Blob) error {
	if _, err := os.Stat(s.blobPath(blob)); err == nil {
		return s.syncBlobNames()
	}
	failures := []error{errors.New("it is not on this node")}
	for port := range s.links {
		if s.fromPartner(ctx, port, blob) == nil {
			return nil
		}
	}
	if len(s.Peers) > 0 {
		err := s.fromPeers(ctx, blob)
		if err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// fromPartner shares the partner's file if it can, which takes neither time nor space.
func (s *Shelf) fromPartner(ctx context.Context, port int, blob Blob) error {
	ctx, stall, stop := watch(ctx)
	defer stop()
	first, err := s.fetchChunk(ctx, port, blob, blob.Size)
	if err != nil {
		return err
	}
	if os.MkdirAll(s.blobDir(), 0o700) == nil && os.Link(first.Path, s.blobPath(blob)) == nil {
		return s.syncBlobNames()
	}
	_, err = s.CreateBlob(func(w io.Writer) error { return s.FetchBlob(ctx, port, blob, io.MultiWriter(w, stall)) })
	return err
}

// fromPeers asks all of them at once, so that one that is frozen delays nothing.
func (s *Shelf) fromPeers(ctx context.Context, blob Blob) (failures error) {
	ctx, stall, stop := watch(ctx)
	defer stop()
	type answer struct {
		body io.ReadCloser
		err  error
	}
	answers := make(chan answer, len(s.Peers))
	for _, address := range s.Peers {
		go func() {
			body, err := s.ask(ctx, address, blob)
			answers <- answer{body, err}
		}()
	}
	for range s.Peers {
		a := <-answers
		if a.err == nil {
			_, a.err = s.CreateBlob(func(w io.Writer) error { return copyVerified(io.MultiWriter(w, stall), a.body, blob) })
		}
		if a.err == nil {
			return nil
		}
		failures = errors.Join(failures, a.err)
	}
	return failures
}

// ask returns a body that lasts until ctx ends.
func (s *Shelf) ask(ctx context.Context, address string, blob Blob) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+s.route()+blob.String(), nil)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) { return s.Dial(ctx, address) }}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", address, response.Status)
	}
	return response.Body, nil
}

// ErrDamaged says that a blob is not what its handle names.
var ErrDamaged = errors.New("its bytes do not match its hash")

func copyVerified(to io.Writer, from io.Reader, blob Blob) error {
	digest := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, digest), io.LimitReader(from, blob.Size+1)); err != nil {
		return err
	}
	if [sha256.Size]byte(digest.Sum(nil)) != blob.SHA256 {
		return fmt.Errorf("blob %s is damaged: %w", blob, ErrDamaged)
	}
	return nil
}

// watchdog puts off the end of a context with each write.
type watchdog struct{ timer *time.Timer }

func watch(ctx context.Context) (context.Context, watchdog, func()) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(fetchStall, cancel)
	return ctx, watchdog{timer}, func() { timer.Stop(); cancel() }
}

func (d watchdog) Write(data []byte) (int, error) {
	d.timer.Reset(fetchStall)
	return len(data), nil
}

// Open returns a blob that is on the shelf and whole. One that is damaged is removed, to be obtained again.
func (s *Shelf) Open(blob Blob) (io.ReadCloser, error) {
	file, err := os.Open(s.blobPath(blob))
	if err != nil {
		return nil, err
	}
	if err = copyVerified(io.Discard, file, blob); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	} else if errors.Is(err, ErrDamaged) {
		err = errors.Join(err, s.RemoveBlob(blob))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Room fails if a blob of so many bytes would leave the stores too little of the disk.
func (s *Shelf) Room(bytes int64) error { return store.CheckRoom(s.Dir, bytes) }

// Prune removes every blob but these.
func (s *Shelf) Prune(keep []Blob) error {
	entries, err := os.ReadDir(s.blobDir())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.IsDir() || slices.ContainsFunc(keep, func(b Blob) bool { return b.String() == entry.Name() }) {
			continue
		}
		// Freeing a large file takes long, and happens at its last close.
		path := filepath.Join(s.blobDir(), entry.Name())
		file, _ := os.Open(path)
		if failure := os.Remove(path); !errors.Is(failure, os.ErrNotExist) {
			err = errors.Join(err, failure)
		}
		go file.Close()
	}
	return err
}

// Awaited returns the blobs that events of the open streams have named, and that the partners have yet to take.
func (n *Node) Awaited() (blobs []Blob) {
	n.sending.Lock()
	defer n.sending.Unlock()
	for _, l := range n.links {
		blobs = append(blobs, l.awaited...)
	}
	return blobs
}

func (n *Node) noteAwaited(events []Event) {
	for i := range events {
		for _, arg := range events[i].Args {
			if arg.Kind != KindBlob {
				continue
			}
			n.sending.Lock()
			if l := n.links[events[i].Port]; events[i].Stream == l.stream.Load() {
				l.awaited = append(l.awaited, arg.Blob)
			}
			n.sending.Unlock()
		}
	}
}

// taken also drops the blobs that were named earlier, since a partner takes events in order.
func (n *Node) taken(l *link, handle *pluginv1.Blob) {
	n.sending.Lock()
	defer n.sending.Unlock()
	if blob, err := decodeBlob(handle); err == nil {
		l.awaited = l.awaited[slices.Index(l.awaited, blob)+1:]
	}
}
