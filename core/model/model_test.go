package model_test

import (
	"context"
	"regexp"
	"runtime"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/model"
)

func expect(t *testing.T, report *model.Report, verdict, pattern string) {
	t.Helper()
	if report.Verdict() != verdict || !regexp.MustCompile("(?s)"+pattern).MatchString(report.String()) {
		t.Errorf("want %s and %q:\n%s", verdict, pattern, report)
	}
}

type bank struct {
	accounts map[string]*int
	log      []string
}

func newBank() *model.Model[bank] {
	m := model.New(bank{accounts: map[string]*int{"a": new(0), "b": new(0)}})
	m.Action("Pay", model.Weak, func(s bank, next func(bank)) {
		if len(s.log) == 2 {
			return
		}
		s.log = append(s.log, "")
		for name, balance := range s.accounts {
			s.log[len(s.log)-1] = name
			*balance++
			next(s)
			*balance--
		}
		clear(s.accounts)
	})
	m.Invariant("Vandal", func(s bank) bool {
		*s.accounts["a"] = 99
		return true
	})
	return m
}

func TestFunctionsMayChangeTheirArgument(t *testing.T) {
	m := newBank()
	expect(t, m.Check(t.Context()), "deadlock", `no step can be taken.*3  Pay`)
	m.MayEnd(func(s bank) bool { return len(s.log) == 2 })
	m.Terminates()
	expect(t, m.Check(t.Context()), "ok", `^model_test.go:\d+: ok \(7 distinct states`)
	m.Invariant("Poor", func(s bank) bool { return *s.accounts["b"] < 2 })
	expect(t, m.Check(t.Context()), "invariant", `^model_test.go:\d+:1: invariant Poor is violated

  1  initial state
       accounts = \("a" :> &0 @@ "b" :> &0\)
       log = <<>>
  2  Pay  model_test.go:\d+
       accounts\["b"\] = &1
       log = <<"b">>
  3  Pay .*log = <<"b", "b">>`)
}

func TestALoopIsShown(t *testing.T) {
	expect(t, newLamp(model.Weak, model.Weak, "Finishes").Check(t.Context()), "liveness", `the loop starts here.*Flip .*back to state 1`)
}

func counter(top int) *model.Model[int] {
	m := model.New(0)
	m.Action("Count", model.Weak, func(n int, next func(int)) { next((n + 1) % top) })
	return m
}

func TestMistakesAreNamed(t *testing.T) {
	var calls int
	for pattern, spoil := range map[string]func(*model.Model[int]){
		`action Odd is not deterministic.*state = 0.*Odd .*this step fails`: func(m *model.Model[int]) {
			m.Action("Odd", model.Unfair, func(_ int, next func(int)) { calls++; next(calls % 2) })
		},
		`model_test.go:\d+:1: this predicate is not deterministic`: func(m *model.Model[int]) {
			m.Invariant("Odd", func(int) bool { calls++; return calls%2 == 0 })
		},
		`action Index panics: runtime error: index out of range \[2\] with length 2\n    model_test.go:\d+ [^\n]*\n\n.*state = 2.*this step fails`: func(m *model.Model[int]) {
			m.Action("Index", model.Unfair, func(n int, next func(int)) { next([]int{0, 1}[n]) })
		},
		`a predicate panics: oops`: func(m *model.Model[int]) { m.Invariant("Oops", func(int) bool { panic("oops") }) },
		`ended its goroutine`:      func(m *model.Model[int]) { m.Invariant("Fatal", func(int) bool { runtime.Goexit(); return true }) },
		`Idle has a nil function`:  func(m *model.Model[int]) { m.Action("Idle", model.Weak, nil) },
		`none of Unfair`:           func(m *model.Model[int]) { m.Action("Idle", 7, func(int, func(int)) {}) },
		`MayEnd has a nil`:         func(m *model.Model[int]) { m.MayEnd(nil) },
		`Zero has a nil function`:  func(m *model.Model[int]) { m.Property("Zero", model.Always(model.Formula[int]{})) },
		`Alien has .* not of this model`: func(m *model.Model[int]) {
			m.Property("Alien", model.Enabled(counter(2).Action("Idle", model.Weak, func(int, func(int)) {})))
		},
	} {
		m := counter(3)
		spoil(m)
		expect(t, m.Check(t.Context()), "error", pattern)
	}
	expect(t, model.New[int]().Check(t.Context()), "error", "no initial state")
	expect(t, model.New(make(chan int)).Check(t.Context()), "error", "state is a chan")
	m := model.New[any](0)
	m.Action("Wrap", model.Unfair, func(_ any, next func(any)) { next(func() {}) })
	expect(t, m.Check(t.Context()), "error", "after action Wrap, state is a func")
}

func TestAnUnfinishedSearchNeverPasses(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := counter(1000)
	m.Invariant("Stop", func(n int) bool {
		if n == 100 {
			cancel()
		}
		return true
	})
	expect(t, m.Check(ctx), "incomplete", "context canceled")
}

func TestAPassThatShowsLittleWarns(t *testing.T) {
	m := counter(3)
	idle := m.Action("Idle", model.Weak, func(int, func(int)) {})
	m.Property("Empty", model.LeadsTo(model.Enabled(idle), model.Or[int]()))
	expect(t, m.Check(t.Context()), "ok", "Empty holds vacuously.*action Idle is never reached")
}
