//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// save returns the path of a new backup.
func save(t *testing.T, flags ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "saved.backup")
	cmd := exec.CommandContext(bounded(t), binary(t), append([]string{"snapshot", "save", file}, flags...)...)
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "saved   ") {
		t.Fatalf("snapshot save %v: %v\n%s", flags, err, output)
	}
	return file
}

func restore(t *testing.T, composition string, nodes int, file string) *cluster {
	t.Helper()
	return composePlan(t, launch.Plan{Composition: composition, Nodes: nodes, Restore: file})
}

// end stops the cluster for the rest of the test.
func (c *cluster) end() {
	c.harmed = true
	c.Stop()
}

func everything(t *testing.T, client *clientv3.Client) *clientv3.GetResponse {
	t.Helper()
	return get(t, client, "", clientv3.WithPrefix())
}

func wantEverything(t *testing.T, want *clientv3.GetResponse, clients ...*clientv3.Client) {
	t.Helper()
	for _, client := range clients {
		if got := everything(t, client); got.Header.Revision != want.Header.Revision || !reflect.DeepEqual(got.Kvs, want.Kvs) {
			t.Fatalf("%v has %d keys at revision %d, which are not the %d at %d that were saved",
				client.Endpoints(), got.Count, got.Header.Revision, want.Count, want.Header.Revision)
		}
	}
}

func TestDataOfRaftReadsBackWholeUnderEachOtherProvider(t *testing.T) {
	t.Parallel()
	heavy(t)
	old := compose(t, 3)
	fill(t, old.clients[0], "many/", 3000)
	put(t, old.clients[1], "\x00\xff not UTF-8", "\x00\r\n\xfe")
	put(t, old.clients[2], "empty", "")
	put(t, old.clients[0], "large", strings.Repeat("v", 1<<20))
	put(t, old.clients[1], numberedKey("many/", 7), "overwritten")
	// The last revision is then that of no key.
	_, err := old.clients[2].Delete(bounded(t), numberedKey("many/", 100), clientv3.WithRange(numberedKey("many/", 200)))
	check(t, err)
	file := save(t, "--data", old.Plan.DataDir())
	saved := everything(t, old.clients[0])
	if saved.Count != 2903 {
		t.Fatalf("there are %d keys to move, want 2903", saved.Count)
	}
	old.wantNoRestarts()
	old.end()

	for _, p := range providers[1:] {
		t.Run(p.name, func(t *testing.T) {
			c := restore(t, p.name+"+kv", p.nodes, file)
			wantEverything(t, saved, c.clients...)
			for i, client := range c.clients {
				if got, want := put(t, client, "after", "the move"), saved.Header.Revision+int64(i)+1; got != want {
					t.Errorf("a write at node %d got revision %d, want %d", i+1, got, want)
				}
			}
			changed, back := everything(t, c.clients[0]), save(t, "--data", c.Plan.DataDir())
			wantEverything(t, changed, restore(t, "raft+kv", 1, back).clients...)
		})
	}
}

func TestBackupHoldsAllThatWasAcknowledgedBeforeIt(t *testing.T) {
	t.Parallel()
	c := composePlan(t, launch.Plan{Composition: "raft+kv", Nodes: 3, Fuse: true})
	written := &ledger{revisions: map[string]int64{}}
	stop := written.load(c, 0)
	before := written.clone()
	live := save(t, "--endpoints", c.Nodes[1].HTTP)
	stop()
	stop = written.load(c, 1)
	c.killAll() // the stores have yet to commit the last writes
	stop()
	restored := restore(t, "raft+kv", 1, live)
	restored.killAll()
	restored.resume()
	before.verify(t, restored.clients[0])
	written.verify(t, restore(t, "raft+kv", 1, save(t, "--data", c.Plan.DataDir())).clients[0])

	c.resume()
	written.verify(t, c.clients[2])
}

func (l *ledger) clone() *ledger {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &ledger{revisions: maps.Clone(l.revisions)}
}

func TestBackupOfALaggingNodeWaitsUntilItHasCaughtUp(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := compose(t, 3)
	leader := c.leader()
	lagging := (leader + 1) % 3
	thaw := c.freeze(c.plugin(lagging, "raft"))
	fill(t, c.clients[leader], "missed/", 3000)
	saved := everything(t, c.clients[leader])

	// Unlike the command, the route alone makes no request of the node first.
	ctx := httptrace.WithClientTrace(bounded(t), &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { thaw() }})
	file := filepath.Join(t.TempDir(), "fetched.backup")
	check(t, os.WriteFile(file, fetch(ctx, t, "http://"+c.Nodes[lagging].HTTP+"/backup"), 0o600))
	wantEverything(t, saved, restore(t, "raft+kv", 1, file).clients...)
}

func fetch(ctx context.Context, t *testing.T, url string) []byte {
	t.Helper()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	check(t, err)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s (%v): %.200s", url, response.Status, err, body)
	}
	return body
}

func TestRestoredLocksKeepTheirHoldersAndTokens(t *testing.T) {
	t.Parallel()
	claim := func(name, lock string) string {
		return fmt.Sprintf(`{"claim":%q,"locks":[%q],"ttl_ms":3600000}`, name, lock)
	}
	old := composeLocks(t, 1)
	wantLockAnswers(t, old, []lockExchange{
		{"acquire", claim("ann", "a"), `200 {"state":"held","token":1}`},
		{"acquire", claim("bob", "a"), `200 {"state":"waiting"}`},
		{"acquire", claim("cat", "c"), `200 {"state":"held","token":2}`},
		{"release", `{"claim":"cat"}`, `200 {"state":"gone"}`},
	})
	old.end()
	wantLockAnswers(t, restore(t, "pb+lock", 3, save(t, "--data", old.Plan.DataDir())), []lockExchange{
		{"queue?lock=a", "", `200 {"claims":[{"claim":"ann","token":1},{"claim":"bob"}]}`},
		{"renew", `{"claim":"ann","token":1}`, `200 {"state":"held","token":1}`},
		{"acquire", claim("dan", "c"), `200 {"state":"held","token":3}`},
		{"release", `{"claim":"ann"}`, `200 {"state":"gone"}`},
		{"queue?lock=a", "", `200 {"claims":[{"claim":"bob","token":4}]}`},
	})
}

func TestClusterOfMachinesIsRebuiltFromItsLastNode(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newFleet(t, 2)
	f.start(0, 1)
	put(t, f.client(0), "k", "from node 1")
	put(t, f.client(1), "k", "from node 2")
	saved := everything(t, f.client(0))
	f.kill(1)
	wantNotSaved(t, "since no node serves", f.endpointsFlag(0, 1))
	f.machines[0].compose.Stop()
	wantNotSaved(t, `holds only node 1 of the cluster "orders"`, "--data", f.dataDir(0))
	file := save(t, "--data", f.dataDir(0), "--stale")

	for node, m := range f.machines {
		check(t, os.RemoveAll(f.dataDir(node)))
		m.flags = []string{"--restore", file}
	}
	f.start(0, 1)
	wantEverything(t, saved, f.client(0), f.client(1))
	// The file is the same, but the old cluster's nodes must not be taken for this one's.
	if id := everything(t, f.client(0)).Header.ClusterId; id == saved.Header.ClusterId {
		t.Errorf("the restored cluster has the id of the old one, %d", id)
	}
	put(t, f.client(0), "k", "again from node 1")
	wantValue(t, f.client(1), "k", "again from node 1")
}

func TestAUsersConsumerIsSavedAndRestored(t *testing.T) {
	t.Parallel()
	heavy(t)
	diary := t.TempDir()
	check(t, os.CopyFS(diary, os.DirFS("testdata/diary")))
	if output, err := exec.Command(binary(t), "build", diary).CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, output)
	}
	awaitWords := func(c *cluster, want string) {
		t.Helper()
		eventually(t, func() error {
			if err := c.Refresh(t.Context()); err != nil {
				return err
			}
			if got := c.reported(0, "diary", "words"); got != want {
				return fmt.Errorf("the diary has %s, want %s", got, want)
			}
			return nil
		})
	}
	data := filepath.Join(t.TempDir(), "data")
	first, err := launch.Start(exec.Command(binary(t), "compose", "raft+"+diary, "--unchecked", "--nodes=2", "--port=0", "--data", data, "--set", "Word=old"), data+".log")
	check(t, err)
	defer first.Stop()
	old := &cluster{t: t, Cluster: &launch.Cluster{Plan: launch.Plan{Binary: binary(t), Dir: filepath.Dir(data)}}}
	awaitWords(old, `<<"old", "old">>`)
	live := save(t, "--data", data)
	first.Stop()

	wantNotSaved(t, "has modules that are not built in; name them, as in --compose raft+"+diary, "--data", data)
	wantRefused(t, "--compose raft+"+diary+" && ", "pb+"+diary, "--port=0", "--data", data)
	// Had it been run without its --set, it would have written "new" twice.
	stopped := save(t, "--data", data, "--compose", "raft+"+diary)
	for _, file := range []string{live, stopped} {
		awaitWords(restore(t, "pb+"+diary, 1, file), `<<"old", "old", "new">>`)
	}
}
