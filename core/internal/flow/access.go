package flow

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// accesses copies the expressions of one statement, taking out their mapped reads from left to right.
type accesses struct {
	tla.Rewriter
	unit    *unit
	reads   []tla.Stmt
	inIndex bool // of a mapped read
}

func newAccesses(u *unit) *accesses {
	a := &accesses{unit: u}
	a.Replace = a.replace
	return a
}

// before returns the reads so far, followed by stmts.
func (a *accesses) before(stmts ...tla.Stmt) []tla.Stmt { return append(a.reads, stmts...) }

// indexed splits f[i][j] into f and its indexings, the innermost first.
func indexed(e tla.Expr) (base tla.Expr, indexings []*tla.Apply) {
	for apply, ok := e.(*tla.Apply); ok && apply.Op == tla.Index; apply, ok = e.(*tla.Apply) {
		indexings, e = append(indexings, apply), apply.Args[0]
	}
	slices.Reverse(indexings)
	return e, indexings
}

func (a *accesses) replace(e tla.Expr) tla.Expr {
	base, indexings := indexed(e)
	name, ok := base.(*refName)
	if !ok {
		return nil
	}
	if len(indexings) < name.holes {
		a.unit.Errorf(name.Start, "%s is declared ref %s, so it is read with at least %s",
			name.ref.Name, withHoles(name.ref.Name, name.holes), indices(name.holes))
	}
	holes := min(name.ref.Holes, len(indexings))
	access := &Access{Span: name.Span, Ref: name.ref}
	for _, indexing := range indexings[:holes] {
		access.Span, access.Index = indexing.Span, append(access.Index, indexing.Args[1])
	}
	result := a.perform(access)
	for _, indexing := range indexings[holes:] {
		result = tla.Call(indexing.Span, tla.Index, result, a.Expr(indexing.Args[1]))
	}
	return result
}

func indices(n int) string {
	if n == 1 {
		return "1 index"
	}
	return fmt.Sprintf("%d indices", n)
}

// perform returns what stands in an access's place.
func (a *accesses) perform(access *Access) tla.Expr {
	ref := access.Ref
	if ref.Mapping != nil && a.inIndex {
		a.unit.Warnf(access.Start, "%s is in the index of a mapped read, so it is read without its mapping macro", ref.Name)
	}
	if ref.Mapping == nil || a.inIndex {
		access.Index = a.Exprs(access.Index)
		return access
	}
	for _, index := range access.Index {
		tla.Walk(index, func(n tla.Node) bool {
			if d := tla.NameOf(n); d != nil && a.Renamed(d) != d {
				a.unit.Errorf(n.Pos(), "a mapped read of %s happens before its statement, so its index cannot use the bound name %s", ref.Name, d)
			}
			return true
		})
	}
	a.inIndex = true
	read := &Read{access.Span, ref, a.Exprs(access.Index), &tla.Bound{Span: access.Span, Name: ref.Name + "Read"}}
	a.inIndex = false
	a.reads = append(a.reads, read)
	return tla.Call(access.Span, read.Result)
}

func (e *env) assignment(s *stmt, reads *accesses) []tla.Stmt {
	assign := &tla.Assign{Span: s.Span}
	var writes []*Write
	for _, written := range s.Targets {
		base, path := e.assignee(written.Name)
		update := e.Within(e).Update(written.Update)
		update.Path = append(path, update.Path...)
		update = reads.Update(update)
		switch base := base.(type) {
		case *tla.Current:
			if slices.ContainsFunc(assign.Targets, func(t tla.Target) bool {
				return t.Var == base.Var && (len(t.Path) == 0 || len(update.Path) == 0)
			}) {
				e.Errorf(written.Name.Start, "%s is assigned twice in one statement", written.Name.Name)
			}
			assign.Targets = append(assign.Targets, tla.Target{Var: base.Var, Update: update})
		case *refName:
			e.checkWrite(written.Name, base, update)
			writes = append(writes, &Write{s.Span, base.ref, update.Path, update.Value})
		}
	}
	switch {
	case len(writes) == 0:
		return []tla.Stmt{assign}
	case len(s.Targets) == 1:
		return []tla.Stmt{writes[0]}
	}
	return simultaneously(assign, writes)
}

// assignee returns the variable or ref parameter that a name on the left of := means, or nil.
// In PlusCal a macro's argument may bring indices of its own.
func (e *env) assignee(name syntax.Ident) (base tla.Expr, path []tla.Expr) {
	mistakes := e.Mistakes()
	var indexings []*tla.Apply
	if name.Name != "TRUE" && name.Name != "FALSE" {
		base, indexings = indexed(e.resolve(nameOf(name)))
	}
	for _, indexing := range indexings {
		path = append(path, indexing.Args[1])
	}
	current, _ := base.(*tla.Current)
	_, isRef := base.(*refName)
	switch {
	case e.Mistakes() > mistakes:
	case current == nil && !isRef:
		e.Errorf(name.Start, "%s is not a variable or a parameter, so it cannot be assigned", name.Name)
	case current != nil && (current.Var == e.program.PC || current.Var == e.program.Stack):
		e.Errorf(name.Start, "%s cannot be assigned: use goto, call or return", name.Name)
	case len(path) > 0 && e.algorithm.MPCal:
		e.Errorf(base.Pos(), "the macro assigns its parameter %s, so this argument must be a bare name", name.Name)
	default:
		return base, path
	}
	return nil, nil
}

func (e *env) checkWrite(at syntax.Ident, name *refName, update tla.Update) {
	switch ref := name.ref; {
	case len(update.Path) != name.holes:
		e.Errorf(at.Start, "%s is declared ref %s, so it is written with exactly %s",
			ref.Name, withHoles(ref.Name, name.holes), indices(name.holes))
	case ref.Mapping != nil && name.holes != ref.Holes:
		e.Errorf(at.Start, "%s stands for a parameter that is mapped with %s, so it cannot be written with %d",
			ref.Name, indices(ref.Holes), name.holes)
	case update.Old != nil:
		e.Errorf(at.Start, "@ cannot be used in a write to a ref parameter: name %s instead", ref.Name)
	}
}

// simultaneously binds what the writes evaluate before anything is stored.
func simultaneously(assign *tla.Assign, writes []*Write) []tla.Stmt {
	var stores []tla.Stmt
	if len(assign.Targets) > 0 {
		stores = append(stores, assign)
	}
	var withs []*tla.With
	bind := func(name string, value tla.Expr) tla.Expr {
		bound := &tla.Bound{Span: value.Extent(), Name: name}
		withs = append(withs, &tla.With{Span: assign.Span, Name: bound, Value: value})
		return tla.Call(bound.Span, bound)
	}
	for _, w := range writes {
		for i, index := range w.Index {
			w.Index[i] = bind(w.Ref.Name+"Index", index)
		}
		w.Value = bind(w.Ref.Name+"Value", w.Value)
		stores = append(stores, w)
	}
	for _, with := range slices.Backward(withs) {
		with.Body, stores = stores, []tla.Stmt{with}
	}
	return stores
}
