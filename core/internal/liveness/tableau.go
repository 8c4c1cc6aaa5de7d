package liveness

import "slices"

// tableau is the automaton of one case. Its states are sets of formulas that the rest of the path owes.
//
// Acceptance is one list of conditions: the case's pairs, then one for each temporal subformula. A cycle is accepted if
// it grants every condition that it requests. An until is requested by every move, and granted by those that do not
// put it off.
type tableau struct {
	pairs    []pair
	temporal []*Formula // condition len(pairs)+i belongs to temporal[i]
	number   map[*Formula]int
	size     int

	constant  bits // requested by every move
	forbidden bits // granted by none

	classOf []uint32 // letters that this case cannot tell apart share a class
	samples []Letter // one letter of each class
	states  []tableauState
	stateOf map[string]uint32
}

type tableauState struct {
	owed  []*Formula
	moves [][]move // by class; nil until asked for
}

type move struct {
	to               uint32
	requests, grants bits
}

// choice is one way to satisfy formulas at the current letter.
type choice struct{ owed, putOff bits }

func newTableau(c Case, letters []Letter) *tableau {
	t := &tableau{pairs: c.pairs, number: map[*Formula]int{}, stateOf: map[string]uint32{}}
	var tests []*Formula
	for _, p := range c.pairs {
		tests = append(tests, p.request, p.grant)
	}
	for _, f := range c.rest {
		tests = t.survey(f, tests)
	}
	t.size = len(t.pairs) + len(t.temporal)
	t.constant, t.forbidden = newBits(t.size), newBits(t.size)
	for i, p := range t.pairs {
		if p.request.isEmpty(opAnd) {
			t.constant.add(i)
		}
		if p.grant.isEmpty(opOr) {
			t.forbidden.add(i)
		}
	}
	for _, f := range t.temporal {
		t.constant.add(t.number[f])
	}
	t.classify(letters, tests)
	t.states = []tableauState{{owed: c.rest, moves: make([][]move, len(t.samples))}}
	return t
}

// survey numbers the temporal subformulas of f, and adds its largest plain ones to tests.
func (t *tableau) survey(f *Formula, tests []*Formula) []*Formula {
	if f.plain {
		return append(tests, f)
	}
	if _, done := t.number[f]; done {
		return tests
	}
	if f.op == opUntil || f.op == opRelease {
		t.number[f] = len(t.pairs) + len(t.temporal)
		t.temporal = append(t.temporal, f)
	}
	for _, arg := range f.args {
		tests = t.survey(arg, tests)
	}
	return tests
}

func (t *tableau) classify(letters []Letter, tests []*Formula) {
	classes := map[string]uint32{}
	results := NewLetter(len(tests))
	t.classOf = make([]uint32, len(letters))
	for i, letter := range letters {
		clear(results)
		for n, test := range tests {
			if test.Holds(letter) {
				results.Set(n)
			}
		}
		class, ok := classes[string(results)]
		if !ok {
			class = uint32(len(t.samples))
			classes[string(results)] = class
			t.samples = append(t.samples, letter)
		}
		t.classOf[i] = class
	}
}

// moves lists where a state can go on reading a letter.
func (t *tableau) moves(state, letter uint32) []move {
	class := t.classOf[letter]
	if known := t.states[state].moves[class]; known != nil {
		return known
	}
	return t.buildMoves(state, class)
}

func (t *tableau) buildMoves(state, class uint32) []move {
	letter := t.samples[class]
	requests, grants := slices.Clone(t.constant), newBits(t.size)
	for i, p := range t.pairs {
		if p.request.Holds(letter) {
			requests.add(i)
		}
		if p.grant.Holds(letter) {
			grants.add(i)
		}
	}
	for _, f := range t.temporal {
		grants.add(t.number[f])
	}
	moves := []move{}
	for _, c := range t.satisfyAll(t.states[state].owed, letter) {
		granted := slices.Clone(grants)
		granted.removeAll(c.putOff)
		moves = append(moves, move{to: t.stateOwing(c.owed), requests: requests, grants: granted})
	}
	t.states[state].moves[class] = moves
	return moves
}

func (t *tableau) stateOwing(set bits) uint32 {
	key := set.key()
	if state, ok := t.stateOf[key]; ok {
		return state
	}
	owed := slices.DeleteFunc(slices.Clone(t.temporal), func(f *Formula) bool { return !set.has(t.number[f]) })
	state := uint32(0)
	if !slices.Equal(owed, t.states[0].owed) {
		state = uint32(len(t.states))
		t.states = append(t.states, tableauState{owed: owed, moves: make([][]move, len(t.samples))})
	}
	t.stateOf[key] = state
	return state
}

// passingStates marks states that no accepted cycle goes through, by the moves built so far: those that only passing
// states lead to, and whose own loops leave something ungranted. The wait for the P of P ~> Q is one, and it is paired
// with every node of the graph.
func (t *tableau) passingStates() []bool {
	passing, entries, granted := make([]bool, len(t.states)), make([]int, len(t.states)), make([]bits, len(t.states))
	moves := func(from int) []move { return slices.Concat(t.states[from].moves...) }
	for from := range t.states {
		granted[from] = newBits(t.size)
		for _, m := range moves(from) {
			if int(m.to) == from {
				granted[from].addAll(m.grants)
			} else {
				entries[m.to]++
			}
		}
	}
	// States are numbered as they are met, so one pass in order finds nearly all.
	for from := range t.states {
		if passing[from] = entries[from] == 0 && !t.constant.within(granted[from]); passing[from] {
			for _, m := range moves(from) {
				entries[m.to]--
			}
		}
	}
	return passing
}

func (t *tableau) free() choice { return choice{newBits(t.size), newBits(t.size)} }

func (t *tableau) satisfyAll(fs []*Formula, letter Letter) []choice {
	choices := []choice{t.free()}
	for _, f := range fs {
		choices = both(choices, t.satisfy(f, letter))
	}
	return choices
}

func (t *tableau) satisfy(f *Formula, letter Letter) []choice {
	switch {
	case f.plain && f.Holds(letter):
		return []choice{t.free()}
	case f.plain:
		return nil
	case f.op == opAnd:
		return t.satisfyAll(f.args, letter)
	case f.op == opOr:
		var choices []choice
		for _, arg := range f.args {
			choices = either(choices, t.satisfy(arg, letter)...)
		}
		return choices
	}
	left, right := t.satisfy(f.args[0], letter), t.satisfy(f.args[1], letter)
	later := t.free()
	later.owed.add(t.number[f])
	if f.op == opRelease {
		return both(right, either(left, later))
	}
	later.putOff.add(t.number[f])
	return either(right, both(left, []choice{later})...)
}

func both(left, right []choice) []choice {
	var choices []choice
	for _, a := range left {
		for _, b := range right {
			choices = either(choices, choice{a.owed.union(b.owed), a.putOff.union(b.putOff)})
		}
	}
	return choices
}

// either adds to choices, dropping any that owes and puts off all that another does.
func either(choices []choice, more ...choice) []choice {
	for _, c := range more {
		if !slices.ContainsFunc(choices, func(old choice) bool { return old.noWorseThan(c) }) {
			choices = append(slices.DeleteFunc(choices, c.noWorseThan), c)
		}
	}
	return choices
}

func (c choice) noWorseThan(d choice) bool { return c.owed.within(d.owed) && c.putOff.within(d.putOff) }
