//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/locking"
)

func composeLocks(t *testing.T, nodes int) *cluster {
	t.Helper()
	return composePlan(t, launch.Plan{Composition: "raft+lock", Nodes: nodes})
}

// lockHTTP posts the body, or gets the path if there is none, and returns the status and the answer.
func lockHTTP(t testing.TB, node locking.Node, path, body string) string {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(bounded(t), method, "http://"+node.String()+"/v1/"+path, strings.NewReader(body))
	check(t, err)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	check(t, err)
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(answer)))
}

type lockExchange struct{ path, body, want string }

// wantLockAnswers sends each request to the next node.
func wantLockAnswers(t *testing.T, c *cluster, exchanges []lockExchange) {
	t.Helper()
	for i, e := range exchanges {
		if got := lockHTTP(t, c.lockNodes()[i%len(c.Nodes)], e.path, e.body); !strings.HasPrefix(got, e.want) {
			t.Errorf("%s %.100s: got %s, want %s", e.path, e.body, got, e.want)
		}
	}
}

func TestLockAPI(t *testing.T) {
	t.Parallel()
	claim := func(name, locks string) string {
		return fmt.Sprintf(`{"claim":%q,"locks":[%s],"ttl_ms":3600000}`, name, locks)
	}
	c := composeLocks(t, 3)
	wantLockAnswers(t, c, []lockExchange{
		{"acquire", claim("ann", `"a"`), `200 {"state":"held","token":1}`},
		{"acquire", claim("bob", `"a","b"`), `200 {"state":"waiting"}`},
		{"acquire", claim("cat", `"b"`), `200 {"state":"waiting"}`}, // b has no holder, but bob came first
		{"acquire", claim("dan", `"c","c"`), `200 {"state":"held","token":2}`},
		{"acquire", claim("bob", `"b","a"`), `200 {"state":"waiting"}`},
		{"acquire", claim("bob", `"b"`), `409 {"error":"the claim \"bob\" exists`},
		{"queue?lock=a", "", `200 {"claims":[{"claim":"ann","token":1},{"claim":"bob"}]}`},
		{"queue?lock=z", "", `200 {"claims":[]}`},
		{"renew", `{"claim":"ann","token":2}`, `200 {"state":"gone"}`},
		{"renew", "\ufeff{\r\n\"claim\": \"ann\",\r\n\"token\": 1\r\n}\r\n", `200 {"state":"held","token":1}`},
		{"release", `{"claim":"ann"}`, `200 {"state":"gone"}`},
		{"release", `{"claim":"ann"}`, `200 {"state":"gone"}`},
		{"queue?lock=b", "", `200 {"claims":[{"claim":"bob","token":3},{"claim":"cat"}]}`},

		{"acquire", claim("", `"a"`), `400 {"error":"the name of a claim needs`},
		{"acquire", claim("eve", ``), `400 {"error":"a claim needs from 1 to 16 locks, not 0`},
		{"acquire", claim("eve", strings.Repeat(`"a",`, 16)+`"a"`), `400 {"error":"a claim needs from 1 to 16 locks, not 17`},
		{"acquire", claim("eve", `"`+strings.Repeat("a", 256)+`"`), `400 {"error":"the name of a lock needs`},
		{"acquire", claim("eve", "\"caf\xe9\""), `400 {"error":"the name of a lock must be UTF-8`},
		{"acquire", claim(strings.Repeat("e", 70_000), `"a"`), `400 {"error":"the body must be a JSON object: http: request body too large`},
		{"acquire", `{"claim":"eve","locks":["a"],"ttl_ms":5}`, `400 {"error":"ttl_ms must be`},
		{"acquire", `{"claim":"eve","locks":["a"],"ttl_ms":1000,"wait_ms":501}`, `400 {"error":"wait_ms must be`},
		{"acquire", `{"claim":"eve","locks":["a"],"ttl":1000}`, `400 {"error":"the body must be a JSON object: json: unknown field`},
		{"renew", `{"claim":"bob"}`, `400 {"error":"token must be`},
		{"release", `{"claim":"bob"}{"claim":"cat"}`, `400 {"error":"the body goes on`},
		{"queue", "", `400 {"error":"the name of a lock needs`},
		{"queue?lock=a", "", `200 {"claims":[{"claim":"bob","token":3}]}`},
	})

	// Holders, queues and the token counter outlast a crash of everything, and then a clean stop.
	c.killAll()
	c.resume()
	wantLockAnswers(t, c, []lockExchange{
		{"renew", `{"claim":"bob","token":3}`, `200 {"state":"held","token":3}`},
		{"release", `{"claim":"bob"}`, `200 {"state":"gone"}`},
	})
	c.Stop()
	c.resume()
	wantLockAnswers(t, c, []lockExchange{
		{"queue?lock=b", "", `200 {"claims":[{"claim":"cat","token":4}]}`},
		{"acquire", claim("eve", `"a"`), `200 {"state":"held","token":5}`},
	})

	// One request, which may wait for half an hour, returns when the holder ahead of it expires.
	dead, err := c.lockNodes()[0].Acquire(bounded(t), locking.Claim{Name: "dead", Locks: []string{"d"}, TTL: time.Second}, 0)
	check(t, err)
	heir, err := c.lockNodes()[1].Acquire(bounded(t), locking.Claim{Name: "heir", Locks: []string{"d"}, TTL: time.Hour}, time.Hour/2)
	check(t, err)
	if after := time.Since(dead.Sent); dead.Token != 6 || heir.Token != 7 || after < time.Second {
		t.Errorf("%+v was followed by %+v after %v, want the tokens 6 and 7, and a second or more", dead, heir, after)
	}
}

func TestGrantsNeverOverlap(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := composeLocks(t, 3)
	contest := contend(c)
	contest.progress(0, 1, 2)
	leader := c.reportedLeader("raft")
	others := []int{(leader + 1) % 3, (leader + 2) % 3}
	// It wakes to find overdue the leases that it last saw.
	thaw := c.freeze(c.Nodes[leader].PIDs()...)
	contest.progress(others...)
	thaw()
	c.kill(c.plugin(others[0], "lock"))
	contest.progress(0, 1, 2)
	contest.verify(t)
}
