package limiter

import (
	"fmt"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/model"
)

func newModel(limit int) *model.Model[Limiter] {
	m := model.New(Limiter{Limit: limit})
	send := m.Action("Send", model.Unfair, func(l Limiter, next func(Limiter)) {
		if l.Send() {
			next(l)
		}
	})
	m.Action("Tick", model.Weak, func(l Limiter, next func(Limiter)) {
		l.Tick()
		next(l)
	})
	m.Invariant("AtMostFive", func(l Limiter) bool { return len(l.ages) <= 5 })
	m.Property("Reopens", model.InfinitelyOften(model.Enabled(send)))
	return m
}

type report interface {
	Verdict() string
	Property() string
	Distinct() uint64
}

// inGoAndTLA checks the model, and the same one in Limiter.tla.
func inGoAndTLA(t *testing.T, limit int) []report {
	options := core.CheckOptions{Constants: []string{fmt.Sprint("Limit=", limit)}}
	return []report{newModel(limit).Check(t.Context()), core.Check(t.Context(), options, "Limiter.tla")}
}

func TestFiveMessagesAreHeldAtMost(t *testing.T) {
	for _, r := range inGoAndTLA(t, 5) {
		if r.Verdict() != "ok" || r.Distinct() != 4368 {
			t.Errorf("want a pass over 4,368 states:\n%s", r)
		}
	}
}

func TestASixthMessageBreaksTheInvariant(t *testing.T) {
	for _, r := range inGoAndTLA(t, 6) {
		if t.Log(r); r.Verdict() != "invariant" || r.Property() != "AtMostFive" {
			t.Error("want AtMostFive to be violated")
		}
	}
}
