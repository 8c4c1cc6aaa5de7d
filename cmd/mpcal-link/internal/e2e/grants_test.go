//go:build unix

package e2e

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/locking"
)

const (
	contendersPerNode = 2
	contenderTTL      = time.Second
	// grantsPerRound is how many more grants each node must make for the contest to have progressed.
	grantsPerRound = 6
)

// A grant is what one client saw. It had the right to its locks from granted until ended.
type grant struct {
	claim                 locking.Claim
	token                 int64
	waited                bool
	asked, granted, ended time.Time
}

// A contest is clients that keep claiming sets of a few locks, each through one node.
type contest struct {
	t       testing.TB
	cancel  context.CancelFunc
	running sync.WaitGroup
	counts  []atomic.Int64 // of grants, by node

	mu     sync.Mutex
	grants []grant
}

func (c *cluster) lockNodes() (nodes []locking.Node) {
	for _, node := range c.Nodes {
		nodes = append(nodes, locking.NodeAt(node.Lock, nil))
	}
	return nodes
}

// contend starts a contest on any cluster that serves locks.
func contend(on *cluster) *contest {
	t, nodes := on.t, on.lockNodes()
	ctx, cancel := context.WithCancel(t.Context())
	c := &contest{t: t, cancel: cancel, counts: make([]atomic.Int64, len(nodes))}
	t.Cleanup(c.stop)
	sets := [][]string{{"a"}, {"b"}, {"c"}, {"a", "b"}, {"c", "b"}, {"c", "a"}}
	for client := range contendersPerNode * len(nodes) {
		c.running.Go(func() {
			node, random := client%len(nodes), rand.New(rand.NewPCG(1, uint64(client)))
			for turn := 0; ctx.Err() == nil; turn++ {
				claim := locking.Claim{Name: fmt.Sprint(client, "/", turn), Locks: sets[random.IntN(len(sets))], TTL: contenderTTL}
				// One holder dies early on, so that every contest has an expiry in it.
				if g, granted := c.takeTurn(ctx, nodes[node], claim, client == 0 && turn == 1); granted {
					c.mu.Lock()
					c.grants = append(c.grants, g)
					c.mu.Unlock()
					c.counts[node].Add(1)
				}
			}
		})
	}
	return c
}

func (c *contest) takeTurn(ctx context.Context, node locking.Node, claim locking.Claim, dies bool) (g grant, granted bool) {
	g = grant{claim: claim, asked: time.Now()}
	var now locking.Standing
	for wait := time.Duration(0); now.State != locking.Held; wait = claim.TTL / 4 {
		if ctx.Err() != nil {
			return g, false
		}
		now = c.answer(ctx, func() (locking.Standing, error) { return node.Acquire(ctx, claim, wait) })
		g.waited = g.waited || now.State == locking.Waiting
	}
	g.token, g.granted, g.ended = now.Token, time.Now(), now.Sent.Add(claim.TTL)
	// The renewal also makes the grant last long enough to be seen overlapping.
	if now = c.answer(ctx, func() (locking.Standing, error) { return node.Renew(ctx, claim, g.token) }); now.State == locking.Held {
		g.ended = now.Sent.Add(claim.TTL)
	}
	if !dies {
		g.ended = slices.MinFunc([]time.Time{g.ended, time.Now()}, time.Time.Compare)
		c.answer(ctx, func() (locking.Standing, error) { return node.Release(ctx, claim) })
	}
	return g, true
}

// answer repeats a request until it is answered or the contest is over.
func (c *contest) answer(ctx context.Context, send func() (locking.Standing, error)) locking.Standing {
	for ctx.Err() == nil {
		now, err := send()
		if err == nil {
			return now
		}
		if _, refused := errors.AsType[locking.Refusal](err); refused {
			c.t.Errorf("a good request was refused: %v", err)
			c.cancel()
		}
		time.Sleep(10 * time.Millisecond)
	}
	return locking.Standing{}
}

// progress waits for more grants from each of the nodes.
func (c *contest) progress(nodes ...int) {
	c.t.Helper()
	wanted := map[int]int64{}
	for _, node := range nodes {
		wanted[node] = c.counts[node].Load() + grantsPerRound
	}
	eventually(c.t, func() error {
		for node, want := range wanted {
			if got := c.counts[node].Load(); got < want {
				return fmt.Errorf("node %d has made %d grants, want %d", node+1, got, want)
			}
		}
		return nil
	})
}

func (c *contest) stop() {
	c.cancel()
	c.running.Wait()
}

// verify ends the contest, and fails the test if grants overlapped or tokens did not rise.
func (c *contest) verify(t *testing.T) {
	t.Helper()
	c.stop()
	check(t, checkGrants(c.grants))
	if !slices.ContainsFunc(c.grants, func(g grant) bool { return g.waited }) {
		t.Errorf("none of %d grants had to wait, so they show nothing", len(c.grants))
	}
}

// checkGrants requires that each lock's holders follow one another in the order of their tokens,
// and that a claim made after any grant gets a higher token.
func checkGrants(grants []grant) error {
	slices.SortFunc(grants, func(a, b grant) int { return cmp.Compare(a.token, b.token) })
	holders := map[string]grant{}
	var lastAsker grant
	for i, g := range grants {
		if i > 0 && grants[i-1].token == g.token {
			return fmt.Errorf("%s and %s both got the token %d", grants[i-1].claim.Name, g.claim.Name, g.token)
		}
		if g.granted.Before(lastAsker.asked) {
			return fmt.Errorf("the token fell from %d to %d", g.token, lastAsker.token)
		}
		if g.asked.After(lastAsker.asked) {
			lastAsker = g
		}
		for _, lock := range g.claim.Locks {
			if before := holders[lock]; g.granted.Before(before.ended) {
				return fmt.Errorf("%s got the lock %s with the token %d, %v before %s was done with it under %d",
					g.claim.Name, lock, g.token, before.ended.Sub(g.granted), before.claim.Name, before.token)
			}
			holders[lock] = g
		}
	}
	return nil
}

func TestBadGrantsAreFound(t *testing.T) {
	held := func(token, from, to int64, locks ...string) grant {
		return grant{claim: locking.Claim{Locks: locks}, token: token, asked: time.Unix(from, 0), granted: time.Unix(from, 0), ended: time.Unix(to, 0)}
	}
	check(t, checkGrants([]grant{held(1, 1, 3, "a"), held(2, 2, 4, "b"), held(3, 4, 5, "a", "b")}))
	wantError(t, "an overlap", checkGrants([]grant{held(1, 1, 3, "a", "b"), held(2, 2, 4, "b")}), "got the lock b")
	wantError(t, "a token used twice", checkGrants([]grant{held(1, 1, 2, "a"), held(1, 3, 4, "a")}), "both got the token 1")
	wantError(t, "a falling token", checkGrants([]grant{held(2, 1, 2, "a"), held(1, 3, 4, "b")}), "fell from 2 to 1")
}
