package load

import (
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/lower"
	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

// host joins the resolver to the phases that come after it.
type host struct {
	*finder
	spec *Spec
}

// Algorithm implements resolve.Host.
func (h *host) Algorithm(scope *resolve.Scope, a *syntax.Algorithm) bool {
	before := scope.Mistakes()
	program := flow.Build(scope, a, flow.Config{MacroModules: h.MacroModules, Overrides: h.Mappings})
	// A mistake before the algorithm may have kept one within it from being reported.
	if scope.Mistakes() > before || scope.Incomplete() || len(h.errs) > 0 {
		return false
	}
	lowered := lower.Lower(scope, program)
	if h.spec.Algorithm == nil || len(program.Processes) > 0 {
		h.spec.Algorithm = lowered
	}
	return true
}

// Translation implements resolve.Host.
func (h *host) Translation(m *syntax.Module) ([]syntax.Unit, bool) {
	h.errs.Add(m.Start, "algorithms are not supported yet")
	return nil, false
}
