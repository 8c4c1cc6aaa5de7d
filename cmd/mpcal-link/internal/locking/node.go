package locking

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/secure"
)

// Node is where a node serves locks. Its methods make one try.
// After any error but a Refusal, the request may still take effect.
type Node struct {
	scheme, address string
	client          *http.Client
}

// NodeAt returns the node at HOST:PORT. With a nil config it is called without TLS.
// It follows no redirect, and ignores the environment's proxy, which is for the command.
func NodeAt(address string, config *tls.Config) Node {
	node := Node{scheme: "http", address: address, client: &http.Client{
		Transport:     &http.Transport{TLSClientConfig: config},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if config != nil {
		node.scheme = "https"
	}
	return node
}

// A Claim asks for a set of locks.
type Claim struct {
	Name  string
	Locks []string
	TTL   time.Duration
}

// The states of a claim.
const (
	Held    = "held"
	Waiting = "waiting"
	Gone    = "gone"
)

// Standing is a node's answer. Only a holder has a token.
type Standing struct {
	State string `json:"state"`
	Token int64  `json:"token"`
	// Sent is no later than the start of the lease on any node.
	Sent time.Time `json:"-"`
}

// A Refusal says what is wrong with a request, which no node would take.
type Refusal string

func (r Refusal) Error() string { return string(r) }

type request struct {
	Claim      string   `json:"claim"`
	Locks      []string `json:"locks,omitempty"`
	TTLMillis  int64    `json:"ttl_ms,omitempty"`
	WaitMillis int64    `json:"wait_ms,omitempty"`
	Token      int64    `json:"token,omitempty"`
}

// Acquire makes the claim or keeps its place, and waits up to wait for its turn.
func (n Node) Acquire(ctx context.Context, c Claim, wait time.Duration) (Standing, error) {
	return n.post(ctx, "acquire", request{Claim: c.Name, Locks: c.Locks, TTLMillis: c.TTL.Milliseconds(), WaitMillis: wait.Milliseconds()})
}

// Renew starts a holder's lease again.
func (n Node) Renew(ctx context.Context, c Claim, token int64) (Standing, error) {
	return n.post(ctx, "renew", request{Claim: c.Name, Token: token})
}

// Release ends the claim, whether it holds or waits.
func (n Node) Release(ctx context.Context, c Claim) (Standing, error) {
	return n.post(ctx, "release", request{Claim: c.Name})
}

func (n Node) post(ctx context.Context, route string, r request) (Standing, error) {
	body, err := json.Marshal(r)
	if err != nil {
		return Standing{}, err
	}
	target := url.URL{Scheme: n.scheme, Host: n.address, Path: "/v1/" + route}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return Standing{}, err
	}
	sent := time.Now()
	response, err := n.client.Do(post)
	if mismatch := secure.Mismatch(n.address, err); mismatch != nil {
		return Standing{}, mismatch
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return Standing{}, fmt.Errorf("%s: %w", n.address, cause.Err)
	}
	if err != nil {
		return Standing{}, err
	}
	defer response.Body.Close()
	var answer struct {
		Standing
		Error string `json:"error"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer)
	switch {
	case err != nil || answer.State == "" && answer.Error == "":
		return Standing{}, fmt.Errorf("%s answered %s, and does not seem to be a node's lock address, or speaks TLS and needs --cacert", n.address, response.Status)
	case response.StatusCode == http.StatusOK:
		answer.Sent = sent
		return answer.Standing, nil
	case response.StatusCode == http.StatusBadRequest, response.StatusCode == http.StatusConflict:
		return Standing{}, Refusal(answer.Error)
	default:
		return Standing{}, fmt.Errorf("%s: %s", n.address, answer.Error)
	}
}

// String returns HOST:PORT.
func (n Node) String() string { return n.address }
