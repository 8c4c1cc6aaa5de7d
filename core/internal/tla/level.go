package tla

// Level says how much of a behaviour an expression depends on.
type Level int

// The levels, from least to most.
const (
	ConstantLevel Level = iota
	StateLevel
	ActionLevel
	TemporalLevel
)

func (l Level) String() string {
	return [...]string{"constant", "state", "action", "temporal"}[l]
}

// levelSummary gives an application's level without entering the definition again.
type levelSummary struct {
	known bool
	level Level
	// params holds the parameters whose level the body takes on. Those of enclosing definitions count too.
	params map[*Param]bool
}

// LevelOf returns the level of e as SANY reckons it, taking free parameters and bound names as constants.
// So x' is an action even where x is a parameter. It knows nothing of a configuration's overrides.
func LevelOf(e Expr) Level {
	var s levelSummary
	s.add(e)
	return s.level
}

// Level returns the level of d's body.
func (d *Def) Level() Level { return d.summary().level }

// Settle records the levels of definitions, once their bodies are complete. Unless one of them
// is Recursive, each must come after those that it uses.
func Settle(defs ...*Def) {
	cyclic := false
	for _, d := range defs {
		d.level = levelSummary{known: true}
		cyclic = cyclic || d.Recursive
	}
	for changed := true; changed; {
		changed = false
		for _, d := range defs {
			next := levelSummary{known: true}
			next.add(d.Body)
			grew := next.level > d.level.level || len(next.params) > len(d.level.params)
			changed = changed || grew && cyclic
			d.level = next
		}
	}
}

func (d *Def) summary() levelSummary {
	if d.level.known || d.Recursive {
		return d.level
	}
	var s levelSummary
	s.add(d.Body)
	return s
}

func (s *levelSummary) raise(l Level) { s.level = max(s.level, l) }

func (s *levelSummary) add(e Expr) {
	Walk(e, func(n Node) bool {
		switch n := n.(type) {
		case *Apply:
			s.apply(n.Op, n.Args)
			return false
		case *Operator:
			s.apply(n.Op, nil)
			return false
		case *Let:
			s.add(n.Body)
			return false
		case *Binder:
			if n.Kind == TemporalForall || n.Kind == TemporalExists {
				s.raise(TemporalLevel)
			}
		case *Step:
			s.raise(ActionLevel)
			return false
		case *Current:
			s.raise(StateLevel)
		}
		return true
	})
}

func (s *levelSummary) depend(p *Param) {
	if s.params == nil {
		s.params = map[*Param]bool{}
	}
	s.params[p] = true
}

func (s *levelSummary) apply(op Decl, args []Expr) {
	switch op := op.(type) {
	case *Variable:
		s.raise(StateLevel)
	case *Param:
		s.depend(op)
	case *Def:
		s.applyDef(op, args)
		return
	case Builtin:
		switch op {
		case Enabled:
			s.raise(StateLevel)
			return
		case Prime, Unchanged, BoxAction, AngleAction, Compose:
			s.raise(ActionLevel)
			return
		case Always, Eventually, LeadsTo, WhilePlus, WeakFair, StrongFair:
			s.raise(TemporalLevel)
			return
		}
	}
	for _, arg := range args {
		s.add(arg)
	}
}

func (s *levelSummary) applyDef(d *Def, args []Expr) {
	callee := d.summary()
	s.raise(callee.level)
	own := map[*Param]bool{}
	for i, p := range d.Params {
		own[p] = true
		if i < len(args) && (callee.params[p] || d.Recursive) {
			s.add(args[i])
		}
	}
	for p := range callee.params {
		if !own[p] {
			s.depend(p)
		}
	}
}
