package load

import (
	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

type host struct {
	*finder
	spec *Spec
}

func (h *host) Algorithm(_ *resolve.Scope, a *syntax.Algorithm) bool {
	h.errs.Add(a.Start, "algorithms are not supported yet")
	return false
}

func (h *host) Translation(m *syntax.Module) ([]syntax.Unit, bool) {
	h.errs.Add(m.Start, "algorithms are not supported yet")
	return nil, false
}
