//go:build unix

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func TestBadKeyFilesAreRefusedBeforeAnythingIsStored(t *testing.T) {
	t.Parallel()
	const here = "127.0.0.1"
	ca, other := newAuthority(t), newAuthority(t)
	good := ca.issue(here)
	expired := ca.issue(here, func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) })
	early := ca.issue(here, func(c *x509.Certificate) { c.NotBefore = time.Now().Add(time.Hour / 2) })
	serverOnly := ca.issue(here, func(c *x509.Certificate) { c.ExtKeyUsage = c.ExtKeyUsage[:1] })
	for why, flags := range map[string][]string{
		"needs both --cert-file and --key-file":      {"--cert-file", good.cert},
		"needs all of --peer-cert-file":              good.composeFlags("peer-", ca)[:2],
		"--client-cert-auth needs --trusted-ca-file": append(good.composeFlags("", ca)[:2], "--client-cert-auth"),
		"--trusted-ca-file needs a path":             append(good.composeFlags("", ca), "--trusted-ca-file="),
		"no such file":                               {"--cert-file", good.cert, "--key-file=absent.pem"},
		"private key does not match public key":      {"--cert-file", good.cert, "--key-file", other.key},
		good.key + " holds no certificate":           append(good.composeFlags("", ca), "--trusted-ca-file", good.key),
		expired.cert + " expired at":                 expired.composeFlags("", ca),
		early.cert + " is not valid until":           early.composeFlags("peer-", ca),
		other.cert + " does not vouch for":           good.composeFlags("peer-", other),
		"must allow both serverAuth and clientAuth":  serverOnly.composeFlags("peer-", ca),
		"does not name 127.0.0.1":                    ca.issue("127.0.0.9").composeFlags("peer-", ca),
	} {
		wantRefused(t, why, append([]string{"raft+kv", "--port=0"}, flags...)...)
	}
	wantRefused(t, "--cert-file with --cluster needs --peer-cert-file",
		append([]string{"raft+kv", "--cluster", newFleet(t, 2).file(), "--node=1"}, good.composeFlags("", ca)...)...)
}

// composeIn runs a local cluster with any flags until the test ends, and finds its nodes by its folder, with no flag for TLS.
func composeIn(t *testing.T, dir, composition string, flags ...string) *launch.Cluster {
	c := &launch.Cluster{Plan: launch.Plan{Binary: binary(t), Dir: dir}}
	args := append([]string{"compose", composition, "--unchecked", "--port=0", "--data", c.Plan.DataDir()}, flags...)
	var err error
	c.Process, err = launch.Start(exec.Command(binary(t), args...), filepath.Join(c.Plan.Dir, "log"))
	check(t, err)
	t.Cleanup(func() {
		c.Stop()
		wantCleanLog(t, c.Process)
	})
	eventually(t, func() error { return c.Refresh(t.Context()) })
	return c
}

// wantCommand runs a command line, and returns its output.
func wantCommand(t *testing.T, exit int, text string, words ...[]string) []byte {
	t.Helper()
	line := slices.Concat(words...)
	return wantExit(t, exec.CommandContext(bounded(t), line[0], line[1:]...), exit, text)
}

// answerOf returns the status code and body of a request, or why there is none.
func answerOf(transport *http.Transport, method, url string) string {
	defer transport.CloseIdleConnections()
	request, err := http.NewRequest(method, url, strings.NewReader("{}"))
	if err != nil {
		return err.Error()
	}
	response, err := (&http.Client{Transport: transport, Timeout: patience}).Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

func TestALocalClusterWithTLSForClientsLeavesNoOtherWayIn(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	server, operator := ca.issue("127.0.0.1"), ca.issue("")
	c := composeIn(t, t.TempDir(), "pb+kv", append(server.composeFlags("", ca), "--client-cert-auth", "--nodes=2")...)
	node := c.Nodes[0]
	store := redis.NewClient(&redis.Options{Addr: node.Redis, TLSConfig: ca.trusting(operator)})
	defer store.Close()
	check(t, store.Set(bounded(t), "k", "secret", 0).Err())

	for route, want := range map[string][2]string{ // to a stranger, and to the operator
		"GET /health": {"200", "200"}, "GET /ready": {"200", "200"},
		"GET /": {"403", "200"}, "GET /status": {"403", "200"}, "GET /metrics": {"403", "200"},
		"GET /backup": {"403", "200"}, "GET /deaths": {"403", "200"}, "PUT /deaths": {"403", "409"},
		"GET /peers": {"403", "403"}, "PUT /peers": {"403", "403"},
	} {
		method, path, _ := strings.Cut(route, " ")
		for i, own := range []*credential{nil, operator} {
			if got := answerOf(&http.Transport{TLSClientConfig: ca.trusting(own)}, method, "https://"+node.HTTP+path); !strings.HasPrefix(got, want[i]) {
				t.Errorf("%s by caller %d: got %.80q, want %s", route, i, got, want[i])
			}
		}
	}
	link, at := []string{binary(t)}, []string{"--endpoints", node.HTTP + "," + c.Nodes[1].HTTP}
	file := filepath.Join(t.TempDir(), "backup")
	wantCommand(t, 1, "speaks TLS; pass --cacert", link, []string{"status"}, at)
	wantCommand(t, 1, "is not trusted", link, []string{"status", "--cacert", newAuthority(t).cert}, at)
	wantCommand(t, 1, "pass --cert and --key", link, []string{"failover", "2", "--cacert", ca.cert}, at)
	wantCommand(t, 0, "saved ", link, []string{"snapshot", "save", file}, at, operator.commandFlags(ca))
	var status struct {
		Nodes []struct {
			Role    string
			Applied int
		}
	}
	check(t, json.Unmarshal(wantCommand(t, 0, "", link, []string{"status", "--json"}, at, operator.commandFlags(ca)), &status))
	if first := status.Nodes[0]; first.Applied != 1 || first.Role == "" || first.Role == status.Nodes[1].Role {
		t.Errorf("after one write, status gives %+v", status.Nodes)
	}

	// pb goes on without a node only once the hosts have told each other of its death.
	kill(t, c.Nodes[1].PIDs())
	eventually(t, func() error { return store.Set(bounded(t), "k", "later", 0).Err() })
	wantCommand(t, 0, "node 1 takes node 2 for dead", link, []string{"failover", "2"}, at, operator.commandFlags(ca))

	renewed := ca.issue("127.0.0.1")
	check(t, errors.Join(os.Rename(renewed.cert, server.cert), os.Rename(renewed.key, server.key)))
	eventually(t, func() error {
		conn, err := tls.Dial("tcp", node.Redis, ca.trusting(operator))
		if err != nil {
			return err
		}
		defer conn.Close()
		if !conn.ConnectionState().PeerCertificates[0].Equal(renewed.certificate) {
			return errors.New("the old certificate is still shown")
		}
		return nil
	})
	c.Stop()
	wantCommand(t, 0, "saved ", link, []string{"snapshot", "save", file, "--data", c.Plan.DataDir()})
}

func TestLocksOverTLSOnAHandWrittenProvider(t *testing.T) {
	t.Parallel()
	ca := newAuthority(t)
	c := composeIn(t, t.TempDir(), "etcdraft+lock", append(ca.issue("127.0.0.1").composeFlags("", ca), "--nodes=2", "--fuse")...)
	wantCommand(t, 0, "granted", []string{binary(t), "lock", "--data", c.Plan.DataDir()}, ca.issue("").commandFlags(ca), []string{"a", "--", "echo", "granted"})
	// As curl does, this client offers HTTP/2 too.
	curl := &http.Transport{TLSClientConfig: ca.trusting(ca.issue("")), ForceAttemptHTTP2: true}
	if got := answerOf(curl, http.MethodPost, "https://"+c.Nodes[0].Lock+"/v1/release"); !strings.HasPrefix(got, `400 {"error"`) {
		t.Errorf("a request with no claim got %q", got)
	}
}
