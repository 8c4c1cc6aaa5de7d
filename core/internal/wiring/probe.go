package wiring

import (
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// checkProbe refuses a probe that is not in accepts. What depends on a constant is left to the plugin's start,
// when --nodes and --set are known.
func (o options) checkProbe() {
	if len(o.mistakes) > 0 || o.r.Probe == nil || o.varies(o.r.Accepts) || o.varies(o.r.Probe) {
		return
	}
	if refused, err := outside(o.r.Probe, o.r.Accepts); err == nil && refused {
		o.mistakes.Add(o.at("probe"), "expected probe to be in accepts, and %s is not in %s", o.r.Settings.Probe, o.r.Settings.Accepts)
	}
}

// varies reports whether e is made from a constant, or from a definition that the manifest replaces.
func (w *wirer) varies(e tla.Expr) bool {
	seen := map[tla.Decl]bool{}
	var open func(tla.Decl) bool
	open = func(used tla.Decl) bool {
		if seen[used] {
			return false
		}
		seen[used] = true
		_, replaced := w.Constants[used]
		_, constant := used.(*tla.Constant)
		def, defined := used.(*tla.Def)
		return replaced || constant || defined && tla.Uses(def.Body, open)
	}
	return tla.Uses(e, open)
}

func outside(element, set tla.Expr) (refused bool, err error) {
	defer eval.Recover(&err)
	program := eval.NewProgram(eval.Options{})
	member, err := program.Value(program.Expand(element))
	if err != nil {
		return false, err
	}
	members, err := program.Value(program.Expand(set))
	if err != nil {
		return false, err
	}
	err = value.Catch(func() { refused = !value.In(member, members) })
	return refused, err
}
