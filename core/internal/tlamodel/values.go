package tlamodel

import (
	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Values returns the value of each of the spec's variables in a state. Any goroutine may call it.
func (m *Model) Values(s search.State) []value.Value { return m.code.Decode(s) }

// Direct returns an evaluator in which the spec's names mean what they do in the model of a configuration.
func Direct(spec *load.Spec, cfg *config.Config) (*eval.Direct, error) {
	b := &builder{Model: &Model{spec: spec}, cfg: cfg}
	return eval.NewDirect(spec.Variables, b.overrides()), b.errors.Err()
}
