package locksvc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mpcal-link/mpcal-link/core"
)

const (
	maxBodyBytes   = 64 << 10
	maxHeaderBytes = 16 << 10
	// timeLimit bounds the wait for a request's bytes, for the cluster's decision, and for the client to take the answer.
	timeLimit = 7 * time.Second
)

const tooManyConnections = "HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n" +
	`{"error":"this node has too many connections"}` + "\n"

// serveLocks is the front end that module.toml names.
func serveLocks(ctx context.Context, clients *core.Clients) error {
	spec := keeperCalls{clients}
	routes := http.NewServeMux()
	routes.Handle("POST /v1/acquire", posted(spec.acquire))
	routes.Handle("POST /v1/renew", posted(spec.renew))
	routes.Handle("POST /v1/release", posted(spec.release))
	routes.Handle("GET /v1/queue", answering(func(r *http.Request) (queue, error) {
		lock := r.URL.Query().Get("lock")
		if err := checkLock(lock); err != nil {
			return queue{}, badRequest(err)
		}
		return spec.list(r.Context(), lock)
	}))
	clients.Ready(func(ctx context.Context) error {
		_, err := spec.list(ctx, "")
		return err
	})

	clients.RefuseWith(tooManyConnections)
	server := &http.Server{Handler: routes, MaxHeaderBytes: maxHeaderBytes, ReadTimeout: timeLimit, IdleTimeout: maxTTL}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(clients.Listener()); ctx.Err() == nil {
		return err
	}
	return nil
}

// otherSites keeps a web page from taking or releasing locks on its visitor's loopback.
var otherSites = http.NewCrossOriginProtection()

func posted[R interface{ check() error }](do func(context.Context, R) (standing, error)) http.Handler {
	return http.MaxBytesHandler(answering(func(r *http.Request) (standing, error) {
		if otherSites.Check(r) != nil {
			return standing{}, &failure{Status: http.StatusForbidden, Message: "a page of another site may not send requests"}
		}
		var request R
		decoder := json.NewDecoder(transform.NewReader(r.Body, unicode.BOMOverride(transform.Nop)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			return standing{}, badRequest(fmt.Errorf("the body must be a JSON object: %w", err))
		}
		if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			return standing{}, badRequest(errors.New("the body goes on after its JSON object"))
		}
		if err := request.check(); err != nil {
			return standing{}, badRequest(err)
		}
		return do(r.Context(), request)
	}), maxBodyBytes)
}

func badRequest(err error) error {
	return &failure{Status: http.StatusBadRequest, Message: err.Error()}
}

func answering[A standing | queue](do func(*http.Request) (A, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := do(r)
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(timeLimit)) // it fails only if the client has gone
		w.Header().Set("Content-Type", "application/json")
		if err == nil {
			_ = json.NewEncoder(w).Encode(answer) // a client that has gone asks again
			return
		}
		problem, refused := errors.AsType[*failure](err)
		if !refused {
			problem = &failure{Status: http.StatusServiceUnavailable,
				Message: "the cluster did not answer in time; the request may still take effect"}
		}
		w.WriteHeader(problem.Status)
		_ = json.NewEncoder(w).Encode(problem)
	})
}
