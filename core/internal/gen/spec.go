package gen

import (
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// method writes a definition, a constant or the initial value of a global, as a method of spec.
func (g *generator) method(name tla.Decl) string {
	f := g.newFunction()
	write := func(about, params string, result goType, body string) string {
		return fmt.Sprintf("// %[1]s is %s.\nfunc (sp *spec) %[1]s(%[3]s) %s {\n%s}\n\n", g.methods[name], about, params, result, body)
	}
	once := func(about string, e tla.Expr) string {
		if g.laziness.cannotFail(e) {
			return write(about, "", valueType, f.returning(e, valueType))
		}
		return write(about, "", valueType, g.memoised(name, f.returning(e, valueType)))
	}
	constant, given := g.Constants[name]
	if def, ok := name.(*tla.Def); ok && !given {
		about := "defined at " + where(def.Pos())
		if len(def.Params) == 0 && !def.Function {
			return once(about, def.Body)
		}
		return write(about, f.parameters(def), g.resultType(def), f.body(def))
	}
	if v, ok := name.(*tla.Variable); ok {
		global := g.global(v)
		if global.In {
			f.refuse(global.Init.Pos(), "a choice of initial values for the global %s: the nodes could not agree on one", global.Source)
		}
		return once(fmt.Sprintf("the initial value of %s (%s)", global.Source, where(v.Pos())), global.Init)
	}
	if !given {
		constant.Origin = wiring.ModelValue // defaultInitValue
	}
	if constant.Origin == wiring.Expression {
		return once("a constant", constant.Expr)
	}
	return write("a constant", "", valueType, g.memoised(name, "return "+constantValue(name.String(), constant.Origin)+"\n"))
}

func constantValue(name string, origin wiring.Origin) string {
	switch origin {
	case wiring.NodeSet:
		return "sp.cluster.Nodes()"
	case wiring.NodeCount:
		return "sp.cluster.Count()"
	case wiring.ClusterID:
		return "sp.cluster.ID()"
	case wiring.Setting:
		return fmt.Sprintf("sp.cluster.Constant(%q)", name)
	}
	return fmt.Sprintf("rt.Model(%q)", name)
}

func (g *generator) memoised(name tla.Decl, body string) string {
	g.memos = append(g.memos, g.methods[name])
	return fmt.Sprintf("return sp.memo.%s.Get(%s)\n", g.methods[name], closure("", valueType, body))
}

func (g *generator) specType() string {
	var t text
	t.line("// spec evaluates the constants and definitions.\ntype spec struct {\ncluster *rt.Cluster\nmemo struct {")
	for _, memo := range g.memos {
		t.line("%s rt.Memo", memo)
	}
	t.line("}\n}\n")
	return t.String()
}
