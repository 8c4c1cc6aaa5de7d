// Package calling is the client of the stock front end.
package calling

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
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/secure"
)

// connectLimit is how long a silent node keeps the next one waiting.
const connectLimit = 3 * time.Second

// BadInput is a mistake in the request, the addresses or the TLS flags. The request had no effect.
type BadInput struct{ error }

// notTaken is the failure of a request that had no effect, and that another node may take.
type notTaken struct{ error }

// Call returns the reply of the first node that takes the request. It never sends again one that may have taken effect.
func Call(ctx context.Context, addresses []string, config *tls.Config, request []byte) ([]byte, error) {
	client := &http.Client{
		Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: config, TLSHandshakeTimeout: connectLimit,
			DialContext: (&net.Dialer{Timeout: connectLimit}).DialContext},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	target := url.URL{Scheme: "http", Path: "/v1/call"}
	if config != nil {
		target.Scheme = "https"
	}
	var failures []error
	for _, target.Host = range addresses {
		reply, err := post(ctx, client, target, request)
		if !errors.As(err, new(notTaken)) {
			return reply, err
		}
		failures = append(failures, err)
	}
	return nil, fmt.Errorf("no node took the request, so it had no effect:\n%w", errors.Join(failures...))
}

func post(ctx context.Context, client *http.Client, target url.URL, body []byte) ([]byte, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, BadInput{err}
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if mismatch := secure.Mismatch(target.Host, err); mismatch != nil {
		return nil, BadInput{mismatch}
	}
	if err == nil {
		defer response.Body.Close()
		if body, err = io.ReadAll(response.Body); err == nil {
			return interpret(target.Host, response.StatusCode, body)
		}
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if !connected.Load() {
		return nil, notTaken{fmt.Errorf("%s: %w", target.Host, err)}
	}
	err = fmt.Errorf("no reply from %s (%w); the request may still take effect", target.Host, err)
	if target.Scheme == "http" && ctx.Err() == nil { // such a node just hangs up
		err = fmt.Errorf("%w\nIf the node speaks TLS, it read nothing: pass --cacert", err)
	}
	return nil, err
}

func interpret(address string, status int, body []byte) ([]byte, error) {
	if status == http.StatusOK && json.Valid(body) {
		return body, nil
	}
	var problem struct{ Error string }
	if json.Unmarshal(body, &problem) != nil || problem.Error == "" {
		if bytes.Contains(body, []byte("HTTPS server")) { // in the words of net/http
			return nil, BadInput{fmt.Errorf("%s speaks TLS; pass --cacert, and --cert and --key if it asks for them", address)}
		}
		return nil, BadInput{fmt.Errorf("%s is not the json address of a node; mpcal-link status shows those", address)}
	}
	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return nil, BadInput{errors.New(problem.Error)}
	case http.StatusMisdirectedRequest, http.StatusTooManyRequests, http.StatusInsufficientStorage:
		return nil, notTaken{fmt.Errorf("%s: %s", address, problem.Error)}
	}
	return nil, fmt.Errorf("%s: %s", address, problem.Error)
}
