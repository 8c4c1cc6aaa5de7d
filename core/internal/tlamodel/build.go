package tlamodel

import (
	"cmp"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

type builder struct {
	*Model
	cfg     *config.Config
	derived Derived
	errors  source.Errors
	numbers map[*eval.Term]search.Pred // by origin

	partialDeadlock bool
}

// behaviour is a specification taken apart.
type behaviour struct {
	pos      source.Pos
	initial  []*eval.Term
	next     *eval.Term
	fairness []*eval.Term
}

func (b *builder) build() {
	cfg := b.cfg
	behaviour, group := b.behaviour(), b.symmetries()
	if len(b.errors) > 0 {
		return
	}
	if b.partialDeadlock && len(group) > 0 {
		b.spec.Warnings.Add(cfg.Symmetry.Pos, "SYMMETRY is not used with --partial-deadlock, which must tell the processes apart")
		group = nil
	}
	b.compile(behaviour, group)
	b.plan.Deadlock = cfg.CheckDeadlock
	for _, assumption := range b.spec.Assumptions {
		if t := b.program.Expand(assumption.Body); b.within(tla.ConstantLevel, t, assumption.Pos(), "an assumption") {
			b.plan.Assumptions = append(b.plan.Assumptions, search.Check{Name: assumption.Name, Pos: assumption.Pos(), Pred: b.pred(t)})
		}
	}
	b.properties()
	if len(b.plan.Liveness) > 0 && behaviour != nil {
		for _, t := range behaviour.fairness {
			b.plan.Fairness = append(b.plan.Fairness, b.formula(t))
		}
		if cfg.Symmetry != nil {
			b.errors.Add(cfg.Symmetry.Pos, "SYMMETRY cannot go with the temporal property %s: symmetry can hide "+
				"the loops that violate it; check it in a model without SYMMETRY", b.plan.Liveness[0].Name)
		}
	}
	var view *eval.Term
	if cfg.View != nil {
		view = b.term(*cfg.View, tla.StateLevel, "a view")
	}
	if b.plan.Keyed = view != nil || len(group) > 0; b.plan.Keyed {
		b.key = b.code.Key(view, group)
	}
	if cfg.Alias != nil {
		// An alias changes only how states are printed. One that speaks of steps is not used.
		if t := b.term(*cfg.Alias, tla.ActionLevel, "an alias"); t != nil && t.Level() <= tla.StateLevel {
			b.alias = b.code.Function(t)
		}
	}
	for _, name := range cfg.Postconditions {
		if t := b.term(name, tla.ConstantLevel, "a postcondition"); t != nil {
			b.plan.Postconditions = append(b.plan.Postconditions, b.check(name, t, nil))
		}
	}
	for _, name := range cfg.Possible {
		if t := b.term(name, tla.ActionLevel, "a possibility"); t != nil {
			b.plan.Witnesses = append(b.plan.Witnesses, search.Witness{Check: b.check(name, t, nil), Step: t.Level() == tla.ActionLevel})
		}
	}
	for _, name := range b.derived.Sought {
		if t := b.term(config.Name{Text: name}, tla.StateLevel, "what is sought"); t != nil {
			b.plan.Witnesses = append(b.plan.Witnesses, search.Witness{Check: search.Check{Name: name, Pred: b.pred(t)}, Optional: true})
		}
	}
	if b.derived.Calm != "" {
		if t := b.term(config.Name{Text: b.derived.Calm}, tla.StateLevel, "calm"); t != nil {
			b.plan.Calm = b.pred(t)
		}
	}
	if b.partialDeadlock {
		b.watchProcesses()
	}
	if pos, used := b.program.LevelUse(); used {
		if b.plan.Levels = true; len(b.plan.Liveness) > 0 {
			b.errors.Add(pos, `TLCGet("level") cannot go with the temporal property %s: a state on a loop has no one level`, b.plan.Liveness[0].Name)
		} else if b.partialDeadlock {
			b.errors.Add(pos, `TLCGet("level") cannot go with --partial-deadlock: a state on a loop has no one level`)
		}
	}
}

// compile lays out the state and compiles the initial predicate and the actions.
func (b *builder) compile(behaviour *behaviour, group []value.Value) {
	p := b.program
	if behaviour == nil {
		b.code = p.NewCode(p.NewLayout(nil, nil, nil))
		return
	}
	alternatives := p.Alternatives(behaviour.next)
	layout := p.NewLayout(p.Sample(behaviour.initial), alternatives, group)
	b.plan.Width, b.code = layout.Width(), p.NewCode(layout)
	b.initial = b.code.Initial(behaviour.pos, behaviour.initial)
	for _, alternative := range alternatives {
		if action := b.code.Action(alternative); action != nil {
			b.actions = append(b.actions, action)
		}
	}
}

// behaviour returns nil if the configuration names none, as when it is only for the assumptions.
func (b *builder) behaviour() *behaviour {
	cfg := b.cfg
	named := cmp.Or(cfg.Specification, cfg.Init)
	switch {
	case named == nil:
		for _, names := range [][]config.Name{cfg.Invariants, cfg.Properties} {
			if len(names) > 0 {
				b.errors.Add(names[0].Pos, "there is nothing to check %s of: add SPECIFICATION, or INIT and NEXT", names[0].Text)
			}
		}
		return nil
	case len(b.spec.Variables) == 0:
		if len(cfg.Invariants)+len(cfg.Properties) > 0 {
			b.errors.Add(named.Pos, "module %s has no variables, so it has no behaviours", b.spec.Name)
		}
		return nil
	case cfg.Specification != nil:
		return b.specification(*named)
	}
	initial, next := b.term(*cfg.Init, tla.StateLevel, "an initial predicate"), b.term(*cfg.Next, tla.ActionLevel, "a next-state action")
	if initial == nil || next == nil {
		return nil
	}
	return &behaviour{pos: initial.Pos(), initial: []*eval.Term{b.program.ExpandInitial(b.use(*cfg.Init))}, next: next}
}

func (b *builder) specification(name config.Name) *behaviour {
	whole := b.term(name, tla.TemporalLevel, "a specification")
	if whole == nil {
		return nil
	}
	spec := &behaviour{pos: whole.Pos()}
	for _, t := range b.conjuncts(whole) {
		switch action, _ := b.boxedAction(t); {
		case action != nil && spec.next != nil:
			b.errors.Add(t.Pos(), "a specification may have only one conjunct of the form [][Next]_vars, and this is a second")
		case action != nil:
			spec.next = action
		case t.Level() == tla.TemporalLevel:
			spec.fairness = append(spec.fairness, t)
		case t.Level() == tla.ActionLevel:
			b.errors.Add(t.Pos(), "an action cannot be a conjunct of a specification; write [][A]_vars")
		}
	}
	if len(b.errors) > 0 {
		return nil
	}
	for _, t := range b.conjuncts(b.program.ExpandInitial(b.use(name))) {
		if t.Level() != tla.TemporalLevel {
			spec.initial = append(spec.initial, t)
		}
	}
	if spec.next == nil || spec.initial == nil {
		b.errors.Add(name.Pos, `%s is not of the form Init /\ [][Next]_vars, with any fairness as further conjuncts`, name.Text)
	}
	return spec
}

// use returns the expression that a name in the configuration stands for, or nil.
func (b *builder) use(name config.Name) tla.Expr {
	switch decl := b.spec.Lookup(name.Text); {
	case decl == nil:
		b.unknown(name)
	case tla.Arity(decl) != 0:
		b.errors.Add(name.Pos, "%s takes arguments, so the configuration cannot name it", name.Text)
	default:
		return tla.Call(source.Span{Start: name.Pos, End: name.Pos}, decl)
	}
	return nil
}

// term expands a name in the configuration, or returns nil if it cannot serve in its role.
func (b *builder) term(name config.Name, level tla.Level, role string) *eval.Term {
	e := b.use(name)
	if e == nil {
		return nil
	}
	t := b.program.Expand(e)
	if !b.within(level, t, name.Pos, role) {
		return nil
	}
	return t
}

var whatLevelAdds = map[tla.Level]string{
	tla.StateLevel: "a variable", tla.ActionLevel: "a primed variable", tla.TemporalLevel: "a temporal operator",
}

func (b *builder) within(level tla.Level, t *eval.Term, pos source.Pos, role string) bool {
	if t.Level() > level {
		b.errors.Add(pos, "%s cannot contain %s", role, whatLevelAdds[t.Level()])
	}
	return t.Level() <= level
}

func (b *builder) pred(t *eval.Term) search.Pred {
	if b.numbers[t.Origin()] == 0 {
		b.numbers[t.Origin()] = b.number(b.code.Predicate(t))
	}
	return b.numbers[t.Origin()]
}

func (b *builder) number(p *eval.Predicate) search.Pred {
	b.predicates = append(b.predicates, p)
	return search.Pred(len(b.predicates))
}
