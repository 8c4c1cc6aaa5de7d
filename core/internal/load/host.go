package load

import (
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/lower"
	"github.com/mpcal-link/mpcal-link/core/internal/render"
	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

// host joins the resolver to the phases that come after it.
type host struct {
	*finder
	spec      *Spec
	overrides []flow.Override
}

// Algorithm implements resolve.Host.
func (h *host) Algorithm(scope *resolve.Scope, a *syntax.Algorithm) bool {
	before := scope.Mistakes()
	program := flow.Build(scope, a, flow.Config{MacroModules: h.MacroModules, Overrides: h.overrides})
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

// Translation implements resolve.Host. An instance may put any expression in a variable's place,
// which statements cannot assign, so it is given the TLA+ that translate would write.
func (h *host) Translation(m *syntax.Module) ([]syntax.Unit, bool) {
	units, begun := h.translations[m]
	if begun {
		return units, units != nil
	}
	h.translations[m] = nil
	input := h.alone(m)
	if input == nil {
		return nil, false
	}
	units = algorithmOf(m).Defines
	if len(input.Program.Processes) > 0 {
		units = nil
		for _, u := range render.TLA(input) {
			parsed, errs := syntax.ParseGenerated(u.Text, u.Span)
			units, h.errs = append(units, parsed...), append(h.errs, errs...)
		}
	}
	h.translations[m] = append([]syntax.Unit{}, units...)
	return units, true
}
