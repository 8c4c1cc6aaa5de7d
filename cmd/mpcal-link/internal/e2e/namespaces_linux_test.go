package e2e

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// A lan is network namespaces for three machines, and one with the bridge that joins them, where the clients are.
// It has no link to this machine's own network.
type lan struct {
	t      *testing.T
	prefix string
}

const hub = 0

func lanIP(node int) string { return fmt.Sprint("192.0.2.", 10+node) }

func newLAN(t *testing.T) *lan {
	if _, err := exec.LookPath("ip"); err != nil || os.Geteuid() != 0 {
		t.Skip("network namespaces need root and ip")
	}
	l := &lan{t: t, prefix: fmt.Sprintf("mpcal-link-%d-", os.Getpid())}
	for node := hub; node <= 3; node++ {
		if output, err := exec.Command("ip", "netns", "add", l.name(node)).CombinedOutput(); err != nil {
			t.Skipf("cannot make a network namespace: %s", output)
		}
		t.Cleanup(func() { check(t, exec.Command("ip", "netns", "delete", l.name(node)).Run()) })
		if node == hub {
			l.ip(hub, "link add eth0 type bridge")
		} else {
			l.ip(hub, fmt.Sprintf("link add port%d type veth peer name eth0 netns %s", node, l.name(node)))
			l.ip(hub, fmt.Sprintf("link set port%d master eth0 up", node))
		}
		l.ip(node, "address add "+lanIP(node)+"/24 dev eth0")
		l.ip(node, "link set eth0 up")
		l.ip(node, "link set lo up")
	}
	return l
}

func (l *lan) name(node int) string { return fmt.Sprint(l.prefix, node) }

func (l *lan) ip(node int, command string) {
	l.t.Helper()
	if output, err := exec.Command("ip", append([]string{"-n", l.name(node)}, strings.Fields(command)...)...).CombinedOutput(); err != nil {
		l.t.Fatalf("ip %s: %s", command, output)
	}
}

// link is the command line of mpcal-link on a machine.
func (l *lan) link(node int, args ...string) []string {
	return append([]string{"ip", "netns", "exec", l.name(node), binary(l.t)}, args...)
}

// dial connects from the hub, on a thread that ends with its goroutine.
func (l *lan) dial(ctx context.Context, address string) (conn net.Conn, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		var namespace *os.File
		if namespace, err = os.Open(filepath.Join("/var/run/netns", l.name(hub))); err != nil {
			return
		}
		defer namespace.Close()
		if err = unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err == nil {
			conn, err = new(net.Dialer).DialContext(ctx, "tcp", address)
		}
	}()
	<-done
	return conn, err
}

func (l *lan) answer(config *tls.Config, url string) string {
	dial := func(ctx context.Context, _, address string) (net.Conn, error) { return l.dial(ctx, address) }
	return answerOf(&http.Transport{DialContext: dial, TLSClientConfig: config}, http.MethodGet, url)
}

// wantRefused expects a listener to end the handshake with an alert.
func (l *lan) wantRefused(who, address string, config *tls.Config) {
	l.t.Helper()
	plain, err := l.dial(bounded(l.t), address)
	check(l.t, err)
	defer plain.Close()
	check(l.t, plain.SetDeadline(time.Now().Add(patience)))
	config.ServerName, _, _ = net.SplitHostPort(address)
	_, err = tls.Client(plain, config).Read(make([]byte, 1))
	if alert, ok := errors.AsType[*net.OpError](err); !ok || alert.Op != "remote error" {
		l.t.Errorf("%s at %s: got %v, want a TLS alert", who, address, err)
	}
}

func TestThreeMachinesWithTLS(t *testing.T) {
	t.Parallel()
	heavy(t)
	l, dir, ca := newLAN(t), t.TempDir(), newAuthority(t)
	at := func(node, port int) string { return fmt.Sprint(lanIP(node), ":", port) }
	const etcd, endpoint, network, snapshots = 2379, 2381, 2380, 2382
	text, file := "name = \"orders\"\n", filepath.Join(dir, "cluster.toml")
	for node := 1; node <= 3; node++ {
		text += fmt.Sprintf("[[node]]\nid = %d\netcd = %q\nhttp = %q\nraft-network = %q\nraft-snapshots = %q\n",
			node, at(node, etcd), at(node, endpoint), at(node, network), at(node, snapshots))
	}
	check(t, os.WriteFile(file, []byte(text), 0o600))
	data := func(node int) string { return filepath.Join(dir, fmt.Sprint("data", node)) }
	compose := func(node int, flags ...string) []string {
		return append(l.link(node, "compose", "raft+kv", "--unchecked", "--cluster", file, "--node", fmt.Sprint(node), "--data", data(node),
			"--set", "kv.store-snapshot-bytes=1", "--set", "raft.patience=100ms"), flags...)
	}
	secured := func(node int, flags ...string) []string {
		own := ca.issue(lanIP(node))
		return compose(node, slices.Concat(own.composeFlags("", ca), own.composeFlags("peer-", ca), flags)...)
	}
	start := func(line []string) *launch.Process {
		process, err := launch.Start(exec.Command(line[0], line[1:]...), filepath.Join(t.TempDir(), "log"))
		check(t, err)
		t.Cleanup(func() {
			process.Stop()
			wantCleanLog(t, process)
		})
		return process
	}
	user := ca.issue("")
	client := func(node int) *clientv3.Client {
		eventually(t, func() error {
			if answer := l.answer(ca.trusting(nil), "https://"+at(node, endpoint)+"/ready"); answer != "200 ok\n" {
				return errors.New(answer)
			}
			return nil
		})
		client, err := clientv3.New(clientv3.Config{
			Endpoints: []string{at(node, etcd)}, TLS: ca.trusting(user), Logger: zap.NewNop(), DialOptions: []grpc.DialOption{grpc.WithContextDialer(l.dial)},
		})
		check(t, err)
		t.Cleanup(func() { client.Close() })
		return client
	}

	wantCommand(t, 2, "etcd would listen beyond loopback, on "+at(1, etcd)+", without TLS", compose(1))
	if _, err := os.Stat(data(1)); err == nil {
		t.Error("a node that was refused made its folder")
	}
	one, _, three := start(secured(1)), start(secured(2, "--fuse")), start(secured(3))
	put(t, client(1), "k", "sealed")
	wantValue(t, client(2), "k", "sealed")
	wantValue(t, client(3), "k", "sealed")
	endpoints := "--endpoints=" + at(1, endpoint) + "," + at(2, endpoint) + "," + at(3, endpoint)
	wantCommand(t, 0, "serving on 3 of 3 nodes", l.link(hub, "status", endpoints), user.commandFlags(ca))

	for node := 1; node <= 2; node++ { // as plugins, and fused
		for _, port := range []int{etcd, endpoint, network, snapshots} {
			l.wantRefused("a stranger", at(node, port), ca.trusting(newAuthority(t).issue(lanIP(3))))
			if answer := l.answer(nil, "http://"+at(node, port)+"/status"); strings.HasPrefix(answer, "200") || strings.HasPrefix(answer, "404") {
				t.Errorf("without TLS, %s answers %q", at(node, port), answer)
			}
		}
		l.wantRefused("no certificate", at(node, etcd), ca.trusting(nil))
		l.wantRefused("a client's certificate", at(node, network), ca.trusting(user))
	}
	awaitMetric := func(node int, pattern string) {
		t.Helper()
		eventually(t, func() error {
			if metrics := l.answer(ca.trusting(user), "https://"+at(node, endpoint)+"/metrics"); !regexp.MustCompile(`(?m)^` + pattern).MatchString(metrics) {
				return fmt.Errorf("no %s in the metrics:\n%s", pattern, metrics)
			}
			return nil
		})
	}
	awaitMetric(1, `mpcal_link_applied_index [1-9]`)
	awaitMetric(1, `process_resident_memory_bytes{module="kv"} [1-9]`)
	awaitMetric(1, `mpcal_link_certificate_expiry_timestamp_seconds{use="peers"} [1-9]`)
	for node := 1; node <= 2; node++ { // so that the replacement must fetch a snapshot
		awaitMetric(node, `mpcal_link_events_total{event="Checkpoint".*} [1-9]`)
	}

	three.Stop()
	check(t, os.RemoveAll(data(3)))
	wantCommand(t, 2, "pass --replace 3", secured(3))
	start(secured(3, "--replace=3"))
	wantValue(t, client(3), "k", "sealed")
	awaitMetric(3, `mpcal_link_events_total{event="Restore".*} [1-9]`)
	one.Stop() // now there is no majority without the new node
	put(t, client(3), "k", "after the replacement")
	wantValue(t, client(2), "k", "after the replacement")
}
