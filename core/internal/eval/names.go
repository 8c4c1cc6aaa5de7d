package eval

import (
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// scope gives the meanings of the names bound around an expression.
type scope struct {
	parent  *scope
	name    tla.Decl
	meaning *meaning
	def     *tla.Def  // the top-level definition that holds the expression, or nil
	step    *stepping // the step that holds it, or nil
}

func (s *scope) with(name tla.Decl, m *meaning) *scope {
	return &scope{parent: s, name: name, meaning: m, def: s.def, step: s.step}
}

// site is where a name is used.
type site struct {
	pos   source.Pos
	scope *scope
	mode  mode
}

// meaning is what a name stands for: a term, an argument that is still an expression, or a declaration.
// Arguments are passed as expressions because priming a parameter primes the variables in its argument.
type meaning struct {
	term  *Term
	expr  tla.Expr
	decl  tla.Decl
	scope *scope      // of expr or decl
	table value.Value // see Override.Table
	owner *owner      // nil for a top-level definition, and for an argument of a built-in operator

	parameter *function // set if term is a parameter of a definition that takes its arguments by value
	expanded  map[use]*Term
	functions map[mode]*function
}

const maxSharedArgs = 6

// use tells apart the expansions of one meaning.
type use struct {
	mode mode
	args [maxSharedArgs]value.Value
}

// owner is a LET or an application, whose names keep their values in cells until it is entered again.
type owner struct {
	mark, enabled int
	cells         []int
	sealed        bool
}

func (p *Program) newOwner(m mode) *owner { return &owner{mark: p.newMark(), enabled: m.enabled} }

func (p *Program) let(o *owner, body *Term) *Term {
	o.sealed = true
	if len(o.cells) == 0 || body.free == closed {
		return body
	}
	t := p.node(opLet, body.pos, body).binding(o.mark)
	t.slots, t.slot = o.cells, o.mark
	return p.fold(t)
}

// within returns the opLet t with another body.
func (p *Program) within(t, body *Term) *Term {
	return p.let(&owner{mark: t.slot, cells: t.slots}, body)
}

// keep arranges that a named term is evaluated once.
func (p *Program) keep(t *Term, o *owner, m mode) *Term {
	switch {
	case t.trivial() || t.has(temporal):
		return t
	case t.free == closed && !t.has(readsNext|readsWork) && !p.options.Plain:
		named := *t
		named.shared = true
		return &named
	case o == nil || o.sealed || t.has(readsNext) && o.enabled != m.enabled:
		return t
	}
	cell := p.node(opCell, t.pos, t)
	cell.slot, cell.free = p.newSlot(), min(cell.free, o.mark)
	o.cells = append(o.cells, cell.slot)
	return cell
}

func (p *Program) lookup(name tla.Decl, s *scope) *meaning {
	for in := s; in != nil; in = in.parent {
		if in.name == name {
			return in.meaning
		}
	}
	override, found := p.options.Overrides[Overridden{Decl: name}]
	if s.def != nil {
		if local, narrower := p.options.Overrides[Overridden{name, s.def.Module}]; narrower {
			override, found = local, true
		}
	}
	switch {
	case !found || override.Decl == tla.Decl(s.def): // a replacement may use what it replaces
	case override.Decl != nil:
		if def, copied := name.(*tla.Def); copied && len(def.Params) > tla.Arity(override.Decl) {
			return &meaning{decl: override.Decl} // apply drops the instance's parameters
		}
		name = override.Decl
		if again := p.options.Overrides[Overridden{Decl: name}]; !again.Value.Absent() {
			return &meaning{term: p.literal(source.Pos{}, again.Value)}
		}
	case override.Table.Absent():
		return &meaning{term: p.literal(source.Pos{}, override.Value)}
	default:
		return &meaning{table: override.Table}
	}
	if p.globals[name] == nil {
		p.globals[name] = &meaning{decl: name}
	}
	return p.globals[name]
}

func (p *Program) argument(e tla.Expr, s *scope) *meaning {
	if e, ok := e.(*tla.Operator); ok {
		if def, isDef := e.Op.(*tla.Def); isDef && def.Lambda {
			return &meaning{decl: def, scope: s}
		}
		return p.lookup(e.Op, s)
	}
	return &meaning{expr: e, scope: s}
}

// force expands a name that takes no arguments.
func (p *Program) force(name *meaning, at site) *Term { return p.apply(name, nil, at) }

// maxNesting stops the expansion of definitions that a configuration has made circular.
const maxNesting = 2000

func (p *Program) apply(callee *meaning, args []*meaning, at site) *Term {
	switch {
	case callee.parameter != nil && callee.parameter.mode.primed != at.mode.primed:
		return p.primedParameter(callee, at)
	case callee.term != nil:
		return placed(callee.term, at.pos)
	case callee.expr != nil && callee.owner == nil:
		return p.expand(callee.expr, callee.scope, at.mode)
	case callee.expr != nil:
		return p.remember(callee, use{mode: at.mode}, func() *Term {
			return p.keep(p.expand(callee.expr, callee.scope, at.mode), callee.owner, at.mode)
		})
	case !callee.table.Absent():
		return p.build(tla.Index, at.pos, p.literal(at.pos, callee.table), p.build(tla.Tuple, at.pos, p.forceAll(args, at)...))
	}
	if arity := tla.Arity(callee.decl); arity >= 0 {
		args = args[max(0, len(args)-arity):]
	}
	switch decl := callee.decl.(type) {
	case tla.Builtin:
		return p.builtin(decl, args, at)
	case *tla.Variable:
		return p.stateVariable(decl, at)
	case *tla.Constant:
		if decl.Implicit {
			return p.literal(at.pos, value.Model(decl.Name))
		}
	case *tla.Def:
		if p.nesting++; p.nesting > maxNesting {
			panic(source.Errorf(at.pos, "%s expands without end: is it defined, or overridden, in terms of itself?", decl))
		}
		defer func() { p.nesting-- }()
		return p.applyDef(callee, decl, args, at)
	}
	return p.failure(at.pos, "%s has no value", callee.decl)
}

// placed returns a bound name or a constant as it stands at pos.
func placed(t *Term, pos source.Pos) *Term {
	if len(t.args) > 0 {
		return t
	}
	moved := *t
	moved.pos = pos
	return &moved
}

func (p *Program) stateVariable(v *tla.Variable, at site) *Term {
	number, known := p.variables[v]
	switch {
	case !known:
		return p.failure(at.pos, "the variable %s has no value here", v)
	case at.mode.primed:
		return p.variable(opNext, at.pos, number, readsNext)
	}
	return p.variable(opVar, at.pos, number, readsState)
}

func (p *Program) forceAll(args []*meaning, at site) []*Term {
	terms := make([]*Term, len(args))
	for i, arg := range args {
		terms[i] = p.force(arg, at)
	}
	return terms
}

// remember expands a meaning once for each use.
func (p *Program) remember(name *meaning, key use, expand func() *Term) *Term {
	if t := name.expanded[key]; t != nil {
		return t
	}
	t := expand()
	if p.lasting(name, t.pending) {
		if name.expanded == nil {
			name.expanded = map[use]*Term{}
		}
		name.expanded[key] = t
	}
	return t
}

// lasting reports whether an expansion can be used wherever name is in scope. One that calls an unfinished
// recursive definition lacks that definition's traits, and so must not be used outside it.
func (p *Program) lasting(name *meaning, pending int) bool {
	return pending == closed || name.owner != nil && len(p.active) > 0 && p.active[len(p.active)-1].mark < name.owner.mark
}

// maxTerms is the size at which a program stops growing for the sake of speed.
const maxTerms = 1 << 19

func (p *Program) applyDef(callee *meaning, def *tla.Def, args []*meaning, at site) *Term {
	if def.Substitute && at.mode.primed && at.mode.instance == def.Instance {
		if _, known := p.stand[def]; !known {
			p.stand[def] = p.newVariable(def.Name)
		}
		return p.variable(opNext, at.pos, p.stand[def], readsNext|standsIn)
	}
	call := &Call{Def: def, pos: at.pos}
	if native := value.Native(def.Module, def.Name); native != nil && !def.Nested && strings.HasPrefix(def.Start.File, "builtin/") {
		t := p.node(opNative, at.pos, p.forceAll(args, at)...)
		t.native = native
		return p.fold(t)
	}
	if len(args) > 0 && !def.Function && (def.Recursive || p.terms > 2*maxTerms && def.Level() < tla.ActionLevel) {
		return named(p.callByValue(callee, def, args, at), call)
	}
	o := p.newOwner(at.mode)
	key, constant := use{mode: at.mode}, len(args) <= maxSharedArgs
	for i, arg := range args {
		if arg.expr != nil && arg.owner == nil {
			arg.owner = o
		}
		if constant = constant && def.Params[i].Arity == 0 && p.force(arg, at).op == opConst; constant {
			key.args[i] = p.force(arg, at).value
		}
	}
	if !constant {
		return named(p.let(o, p.body(callee, def, args, at)), call)
	}
	if !def.Nested {
		key.mode.enabled = 0
	}
	call.Args = key.args[:len(args)]
	return named(p.remember(callee, key, func() *Term {
		for i, v := range call.Args {
			args[i] = &meaning{term: p.literal(at.pos, v)}
		}
		at.mode = key.mode
		return p.keep(p.body(callee, def, args, at), callee.owner, at.mode)
	}), call)
}

func (p *Program) body(callee *meaning, def *tla.Def, args []*meaning, at site) *Term {
	switch {
	case def.Recursive && def.Function:
		return p.recursiveFunction(callee, def, args, at)
	case def.Recursive:
		return p.callByValue(callee, def, args, at)
	}
	return p.expand(def.Body, callee.enter(def, args), at.mode)
}

// enter returns the scope of a definition's body.
func (name *meaning) enter(def *tla.Def, args []*meaning) *scope {
	s := name.scope
	if s == nil {
		s = &scope{def: def}
	}
	for i, param := range def.Params {
		s = s.with(param, args[i])
	}
	return s
}

func named(body *Term, call *Call) *Term {
	t := *body
	call.inner, t.call = body.call, call
	return &t
}
