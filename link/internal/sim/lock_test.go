package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
)

const lockTick = 100 * time.Millisecond

var (
	lockAcquire = core.NewShape("kind", "claim", "locks", "ttl")
	lockRelease = core.NewShape("kind", "claim")
)

type lockClients struct {
	tour
	claims int
	grants []*grant
}

type claim struct {
	name  string
	locks []string
	ticks int64
}

// grant is a time in which a client may believe that it holds some locks.
type grant struct {
	claim
	token       int64
	from, until time.Duration
}

func lockWorkload(r *run) workload {
	l := &lockClients{tour: tour{run: r}}
	r.startClients(40*time.Millisecond, func(n *node, next func()) {
		c := l.newClaim(pick(r, []string{"x"}, []string{"y"}, []string{"x", "y"})...)
		l.acquire(n, c, func(g *grant) {
			if r.chance(0.1) { // the client dies
				next()
				return
			}
			r.after(r.between(time.Millisecond, 300*time.Millisecond), func() { l.release(pick(r, r.nodes...), g, next) })
		})
	})
	return l
}

func (l *lockClients) newClaim(locks ...string) claim {
	l.claims++
	return claim{fmt.Sprint("claim", l.claims), locks, pick[int64](l.run, 2, 5, 10)}
}

// acquire asks until the claim is granted, in a storm at any node.
func (l *lockClients) acquire(n *node, c claim, granted func(*grant)) {
	var locks []core.Value
	for _, lock := range c.locks {
		locks = append(locks, core.String(lock))
	}
	sent, final := l.now, !l.stormy()
	again := func() {
		l.after(l.between(20*time.Millisecond, 200*time.Millisecond), func() {
			if final {
				l.acquire(n, c, granted)
			} else if l.stormy() {
				l.acquire(pick(l.run, l.nodes...), c, granted)
			}
		})
	}
	n.ask(lockAcquire.Record(core.String("acquire"), core.String(c.name), core.Tuple(locks...), core.Int(c.ticks)), func(reply core.Value) {
		if reply.Field("state").Text() != "held" {
			again()
			return
		}
		g := &grant{c, reply.Field("token").Int(), l.now, sent + time.Duration(c.ticks)*lockTick}
		l.grants = append(l.grants, g)
		granted(g)
	}, again)
}

func (l *lockClients) release(n *node, g *grant, next func()) {
	g.until = min(g.until, l.now)
	n.ask(lockRelease.Record(core.String("release"), core.String(g.name)), func(core.Value) { next() }, next)
}

func (l *lockClients) conclude() {
	l.visit(l.nodes, func(n *node, next func()) {
		l.acquire(n, l.newClaim("x", "y"), func(g *grant) { l.release(n, g, next) })
	})
}

// verify checks that the holders of a lock follow each other in the order of their tokens.
func (l *lockClients) verify() error {
	for _, a := range l.grants {
		for _, b := range l.grants {
			shared := slices.ContainsFunc(a.locks, func(lock string) bool { return slices.Contains(b.locks, lock) })
			if a != b && a.token == b.token || shared && a.token < b.token && a.until > b.from {
				return fmt.Errorf("%s held %v with token %d until %v, and %s got %v with token %d at %v",
					a.name, a.locks, a.token, a.until, b.name, b.locks, b.token, b.from)
			}
		}
	}
	return nil
}
