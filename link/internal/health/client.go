package health

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/mpcal-link/mpcal-link/internal/secure"
)

// Client calls hosts. The zero value does so without TLS.
type Client struct{ TLS *tls.Config }

// NodeClient calls hosts as a node with these files does. With none it uses no TLS.
func NodeClient(peers secure.Files) (Client, error) {
	if peers.Cert == "" {
		return Client{}, nil
	}
	keys, err := secure.Load(peers)
	if err != nil {
		return Client{}, err
	}
	return Client{keys.NodeClient()}, nil
}

// Mismatch is the error of a call whose two ends disagree about TLS. Trying again does not mend it.
type Mismatch struct{ error }

// do goes straight to the address that it is given: through no proxy, and on to no other.
func (c Client) do(ctx context.Context, method, address, path string, body []byte) (*http.Response, error) {
	target := url.URL{Scheme: "http", Host: address, Path: path}
	if c.TLS != nil {
		target.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	client := http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true, TLSClientConfig: c.TLS},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if mismatch := secure.Mismatch(address, err); mismatch != nil {
		return nil, Mismatch{mismatch}
	}
	if err != nil || response.StatusCode != http.StatusBadRequest && response.StatusCode != http.StatusForbidden {
		return response, err
	}
	defer response.Body.Close()
	reason, _ := io.ReadAll(io.LimitReader(response.Body, 200))
	if c.TLS == nil && bytes.Contains(reason, []byte("HTTPS server")) { // in the words of net/http
		return nil, Mismatch{fmt.Errorf("%s speaks TLS; pass --cacert, and --cert and --key if it asks for them", address)}
	}
	return nil, Mismatch{fmt.Errorf("%s answers %q", address, strings.TrimSpace(string(reason)))}
}

func (c Client) call(ctx context.Context, method, address, path string, body []byte, read func(code int, answer io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	response, err := c.do(ctx, method, address, path, body)
	if errors.As(err, new(Mismatch)) {
		return err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer from %s within %v", address, askLimit)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("no answer from %s: %w", address, failure.Err)
	}
	if err != nil {
		return fmt.Errorf("%w, or its host has just died", notANode(address))
	}
	defer response.Body.Close()
	return read(response.StatusCode, io.LimitReader(response.Body, 1<<20))
}

func notANode(address string) error {
	return fmt.Errorf("%s is not the http address of a node", address)
}
