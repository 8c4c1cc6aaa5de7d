package liveness

import "slices"

// Case is one way for a formula to hold. It is immutable, so several goroutines may search for it.
type Case struct {
	pairs []pair
	rest  []*Formula // the conjuncts that need a tableau
}

// pair demands that if request holds infinitely often, so does grant. Both are plain.
type pair struct{ request, grant *Formula }

// maxCases stops a conjunction of disjunctions from multiplying out; the tableau takes the excess.
const maxCases = 256

// Cases splits f, which holds exactly when one of the cases does.
func (l *Logic) Cases(f *Formula) []Case {
	if p, ok := l.asPair(f); ok {
		return []Case{{pairs: []pair{p}}}
	}
	whole := []Case{{rest: []*Formula{f}}}
	switch {
	case f.isEmpty(opOr):
		return nil
	case f.plain:
		return whole
	case f.op == opOr:
		var cases []Case
		for _, arg := range f.args {
			cases = append(cases, l.Cases(arg)...)
		}
		return cases
	case f.op == opAnd:
		cases := []Case{{}}
		for _, arg := range f.args {
			next := l.Cases(arg)
			if len(cases) > 1 && len(next) > 1 && len(cases)*len(next) > maxCases {
				next = []Case{{rest: []*Formula{arg}}}
			}
			cases = combine(cases, next)
		}
		return cases
	}
	return whole
}

func combine(left, right []Case) []Case {
	var both []Case
	for _, a := range left {
		for _, b := range right {
			both = append(both, Case{slices.Concat(a.pairs, b.pairs), slices.Concat(a.rest, b.rest)})
		}
	}
	return both
}

// asPair recognises a disjunction of any number of []<>q and at most one <>[]p, with p and q plain.
func (l *Logic) asPair(f *Formula) (pair, bool) {
	disjuncts := []*Formula{f}
	if f.op == opOr && !f.plain {
		disjuncts = f.args
	}
	var settled, grants []*Formula
	for _, d := range disjuncts {
		if q := d.infinitelyOften(); q != nil && q.plain {
			grants = append(grants, q)
		} else if p := d.inTheEnd(); p != nil && p.plain && settled == nil {
			settled = append(settled, p)
		} else {
			return pair{}, false
		}
	}
	return pair{request: l.Not(l.Or(settled...)), grant: l.Or(grants...)}, true
}
