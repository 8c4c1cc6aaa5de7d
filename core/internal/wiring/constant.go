package wiring

import (
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Origin says where a constant gets its value in production.
type Origin int

// The origins.
const (
	NodeSet    Origin = iota // the set 1..N
	NodeCount                // N
	ClusterID                // the number that identifies the cluster
	Setting                  // Value, unless --set replaces it
	ModelValue               // a model value of its own name
	Expression               // Expr
	Operator                 // the definition Def
)

// Constant is the production value of a constant, or of a definition that the manifest replaces.
type Constant struct {
	Origin Origin
	Value  value.Value
	Expr   tla.Expr
	Def    *tla.Def
}

func (w *wirer) constants() {
	cluster := w.Manifest.Cluster
	w.define(cluster.Nodes, Constant{Origin: NodeSet}, "cluster", "nodes")
	w.define(cluster.Count, Constant{Origin: NodeCount}, "cluster", "count")
	w.define(cluster.ID, Constant{Origin: ClusterID}, "cluster", "id")
	for _, name := range sortedKeys(w.Manifest.Constants) {
		w.define(name, w.constant(name), "constants", name)
	}
	for name := range w.Constants {
		if tla.Arity(name) == 0 && w.dependsOn(name, name, map[tla.Decl]bool{}) {
			w.mistakes.Add(w.Manifest.Pos("constants", name.String()), "the value of %s depends on %[1]s itself", name)
		}
	}
}

// dependsOn reports whether the production value of name is made from wanted.
func (w *wirer) dependsOn(name, wanted tla.Decl, seen map[tla.Decl]bool) bool {
	constant, given := w.Constants[name]
	body := constant.Expr
	if def, ok := name.(*tla.Def); ok && !given {
		body = def.Body
	} else if constant.Def != nil {
		body = constant.Def.Body
	}
	if seen[name] {
		return false
	}
	seen[name] = true
	return tla.Uses(body, func(used tla.Decl) bool { return used == wanted || w.dependsOn(used, wanted, seen) })
}

func (w *wirer) constant(name string) Constant {
	switch given := w.Manifest.Constants[name].(type) {
	case int64:
		return Constant{Origin: Setting, Value: value.Int(given)}
	case bool:
		return Constant{Origin: Setting, Value: value.Bool(given)}
	case string:
		return Constant{Origin: Setting, Value: value.String(given)}
	case map[string]any:
		if given["model-value"] == true && len(given) == 1 {
			return Constant{Origin: ModelValue}
		}
		if text, _ := given["tla"].(string); text != "" && len(given) == 1 {
			if def, ok := w.Spec.Lookup(text).(*tla.Def); ok && len(def.Params) > 0 {
				return Constant{Origin: Operator, Def: def}
			}
			return Constant{Origin: Expression, Expr: w.expr(text, nil, "constants", name, "tla")}
		}
	}
	w.mistakes.Add(w.Manifest.Pos("constants", name),
		`expected %s to be an integer, a Boolean, a string, { tla = "expression" } or { model-value = true }`, name)
	return Constant{Origin: ModelValue}
}

func (w *wirer) define(name string, constant Constant, keys ...string) {
	if name == "" {
		return
	}
	pos, decl, arity := w.Manifest.Pos(keys...), w.Spec.Lookup(name), 0
	if constant.Def != nil {
		arity = len(constant.Def.Params)
	}
	_, isConstant := decl.(*tla.Constant)
	_, isDef := decl.(*tla.Def)
	_, twice := w.Constants[decl]
	switch {
	case !isConstant && !isDef:
		var names []string
		for _, c := range w.Spec.Constants {
			names = append(names, c.Name)
		}
		w.mistakes.Add(pos, "the spec has no constant %s%s", name, source.Suggest(name, names))
	case twice:
		w.mistakes.Add(pos, "%s is given a value twice", name)
	case tla.Arity(decl) != arity:
		w.mistakes.Add(pos, `%s takes %d arguments, and its value takes %d; an operator is given as { tla = "NameOfDefinition" }`,
			name, tla.Arity(decl), arity)
	default:
		w.Constants[decl] = constant
	}
}
