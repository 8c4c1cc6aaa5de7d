package gen

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// listed writes a set whose elements are going to be taken one by one.
func (f *function) listed(set tla.Expr) string {
	if f.endless(set) {
		return f.refuse(set.Pos(), "this, since it would list an infinite set").text
	}
	return f.value(set)
}

// endless holds of a set that plainly cannot be listed.
func (g *generator) endless(set tla.Expr) bool {
	switch e := set.(type) {
	case *tla.Binder:
		return e.Kind == tla.Filter && g.endless(e.Bindings[0].Set)
	case *tla.Record:
		return e.Set && slices.ContainsFunc(e.Fields, func(f tla.Field) bool { return g.endless(f.Value) })
	case *tla.Apply:
		switch e.Op {
		case tla.Nat, tla.Integers, tla.Strings, tla.Seq:
			return true
		case tla.Cup, tla.PowerSet, tla.Product, tla.FunctionSet:
			return slices.ContainsFunc(e.Args, g.endless)
		case tla.SetMinus:
			return g.endless(e.Args[0])
		case tla.Cap:
			return g.endless(e.Args[0]) && g.endless(e.Args[1])
		}
		if constant := g.Constants[e.Op]; constant.Expr != nil {
			return g.endless(constant.Expr)
		}
		def := g.laziness.definition(e.Op)
		return def != nil && !def.Recursive && !def.Function && g.endless(def.Body)
	}
	return false
}
