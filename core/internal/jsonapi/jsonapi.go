// Package jsonapi is the stock front end of client-requests: JSON over HTTP.
//
// A step that fails ends its plugin, and a request that was put in the agreed order would end every replica, at every
// start. So the manifest must name the set of requests that the spec can take, and no other reaches it.
package jsonapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const (
	path = "/v1/call"

	maxBodyBytes   = 64 << 10
	maxHeaderBytes = 16 << 10
	// transferLimit bounds the wait for a request's bytes, and for the client to take the reply. The spec may take any time.
	transferLimit = 30 * time.Second
	idleLimit     = 5 * time.Minute
)

// TooManyConnections is what a listener should send on a connection that it refuses.
const TooManyConnections = "HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n" +
	`{"error":"this node has too many connections"}` + "\n"

// Server passes requests to a spec.
type Server struct {
	Accepts value.Value // the set of requests
	Probe   value.Value // one that changes nothing, or absent
	// Call is nil on a node where no process reads requests.
	Call     func(context.Context, value.Value) (value.Value, error)
	DiskFull func() bool

	testing sync.Mutex // a filter in Accepts may fill in definitions as it goes
}

// Check reports whether Accepts and Probe are fit to serve with.
func (s *Server) Check() error {
	if s.Accepts.Kind() != value.KindSet {
		return fmt.Errorf("accepts must be a set of requests, not %s", s.Accepts.Brief())
	}
	if s.Probe.Absent() {
		return nil
	}
	if err := s.admit(s.Probe); err != nil {
		return fmt.Errorf("probe: %w", err)
	}
	return nil
}

func (s *Server) admit(request value.Value) error {
	s.testing.Lock()
	defer s.testing.Unlock()
	var member bool
	if err := value.Catch(func() { member = value.In(request, s.Accepts) }); err != nil {
		return fmt.Errorf("this module does not accept %s: %w", request.Brief(), err)
	}
	if !member {
		return fmt.Errorf("this module does not accept %s; it accepts %s", request.Brief(), s.Accepts.Brief())
	}
	return nil
}

// Serve answers on listener until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, MaxHeaderBytes: maxHeaderBytes, ReadTimeout: transferLimit, IdleTimeout: idleLimit}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, status, err := s.answer(w, r)
	if err != nil {
		reply, _ = json.Marshal(map[string]string{"error": err.Error()}) // strings cannot fail
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferLimit)) // it fails only if the client has gone
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(reply, '\n')) // likewise
}

// otherSites keeps a web page from calling a cluster on its visitor's loopback.
var otherSites = http.NewCrossOriginProtection()

func (s *Server) answer(w http.ResponseWriter, r *http.Request) (reply []byte, status int, err error) {
	switch {
	case r.URL.Path != path:
		return nil, http.StatusNotFound, errors.New("send a request with POST " + path)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		return nil, http.StatusMethodNotAllowed, errors.New("send a request with POST " + path)
	case otherSites.Check(r) != nil:
		return nil, http.StatusForbidden, errors.New("a page of another site may not send requests")
	case s.Call == nil:
		return nil, http.StatusMisdirectedRequest, errors.New("no process on this node reads requests")
	}
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return nil, http.StatusRequestEntityTooLarge, fmt.Errorf("the request is larger than %d bytes", maxBodyBytes)
	} else if err != nil {
		return nil, http.StatusBadRequest, fmt.Errorf("cannot read the request: %w", err)
	}
	request, err := decode(text)
	if err == nil {
		err = s.admit(request)
	}
	if err != nil {
		return nil, http.StatusBadRequest, err
	}
	if s.DiskFull() && (s.Probe.Absent() || !value.Equal(request, s.Probe)) {
		return nil, http.StatusInsufficientStorage, errors.New("this node's disk is nearly full")
	}
	answer, err := s.Call(r.Context(), request)
	if errors.Is(err, resource.ErrBusy) {
		return nil, http.StatusTooManyRequests, err
	} else if err != nil {
		return nil, http.StatusServiceUnavailable, errors.New("there was no reply; the request may still take effect")
	}
	if reply, err = encode(answer); err != nil {
		return nil, http.StatusInternalServerError, fmt.Errorf("the request was served, but its reply cannot be written as JSON: %w", err)
	}
	return reply, http.StatusOK, nil
}
