package resource

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
)

const (
	fetchPause = 500 * time.Millisecond
	fetchStall = 5 * time.Second // with no bytes, after which the next source is tried
)

// fetcher gets blobs from wherever they are, and serves this node's to its peers.
type fetcher struct {
	host    *plug.Node
	peers   Peers
	bell    Bell
	sources []blobSource
	wanted  chan plug.Blob
}

type blobSource func(context.Context, plug.Blob, io.Writer) error

func newFetcher(host *plug.Node, ports int, peers Peers, bell Bell) *fetcher {
	f := &fetcher{host: host, peers: peers, bell: bell, wanted: make(chan plug.Blob, 1)}
	for port := range ports {
		f.sources = append(f.sources, func(ctx context.Context, blob plug.Blob, w io.Writer) error {
			return host.FetchBlob(ctx, port, blob, w)
		})
	}
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}} // with no proxy
	for i, address := range peers.Addresses {
		if i+1 != peers.Node {
			f.sources = append(f.sources, func(ctx context.Context, blob plug.Blob, w io.Writer) error {
				return download(ctx, client, "http://"+address+f.route()+blob.String(), w)
			})
		}
	}
	return f
}

func (f *fetcher) route() string { return fmt.Sprintf("/%d/blobs/", f.peers.Cluster) }

// ask starts a fetch unless one is waiting. The bell rings when it has ended, well or not.
func (f *fetcher) ask(blob plug.Blob) {
	select {
	case f.wanted <- blob:
	default:
	}
}

// Serve fetches and serves until ctx ends, and then closes the listener.
func (f *fetcher) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+f.route()+"{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, os.DirFS(f.path("")), r.PathValue("name"))
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: greetingTimeout}
	go func() { _ = server.Serve(f.peers.Listener) }()
	defer server.Close()
	warnings := thinned(f.peers.Log)
	for {
		select {
		case <-ctx.Done():
			return nil
		case blob := <-f.wanted:
			if err := f.fetch(ctx, blob); err != nil && ctx.Err() == nil {
				warnings.Warn().Err(err).Msgf("a step waits for snapshot %s", blob)
				pause(ctx, fetchPause)
			}
			f.bell.Ring()
		}
	}
}

func (f *fetcher) fetch(ctx context.Context, blob plug.Blob) error {
	if _, err := os.Stat(f.path(blob.String())); err == nil {
		return nil
	}
	failures := []error{errors.New("it is not on this node")}
	for _, source := range f.sources {
		_, err := f.host.CreateBlob(func(w io.Writer) error { return copyBlob(ctx, source, blob, w) })
		if err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func copyBlob(ctx context.Context, source blobSource, blob plug.Blob, w io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	digest, stall := sha256.New(), time.AfterFunc(fetchStall, cancel)
	defer stall.Stop()
	if err := source(ctx, blob, io.MultiWriter(w, digest, watchdog{stall})); err != nil {
		return err
	}
	if [sha256.Size]byte(digest.Sum(nil)) != blob.SHA256 {
		return errors.New("a copy of it is damaged")
	}
	return nil
}

// watchdog puts off a timer with each write.
type watchdog struct{ stall *time.Timer }

func (d watchdog) Write(data []byte) (int, error) {
	d.stall.Reset(fetchStall)
	return len(data), nil
}

func download(ctx context.Context, client *http.Client, url string, w io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL.Host, response.Status)
	}
	_, err = io.Copy(w, response.Body)
	return err
}
