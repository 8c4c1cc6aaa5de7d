package trace

import (
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// newView gives each of the contract's constants the value of the spec's own of that name.
// The rest are for models, so an action has no use for them.
func newView(c *contract.Contract, m *module, spec *eval.Direct) *contract.State {
	overrides := map[eval.Overridden]eval.Override{}
	for _, constant := range c.Spec.Constants {
		if own := m.Spec.Lookup(constant.Name); constant.Name == contract.NodesConstant {
			overrides[eval.Overridden{Decl: constant}] = eval.Override{Value: m.nodeSet()}
		} else if own != nil && tla.Arity(own) == 0 {
			if v, err := spec.Value(tla.Call(constant.Span, own)); err == nil {
				overrides[eval.Overridden{Decl: constant}] = eval.Override{Value: v}
			}
		}
	}
	return contract.NewState(c, overrides)
}
