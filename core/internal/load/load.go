package load

import (
	"errors"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// File loads the module in a file. Mistakes in the text come back as source.Errors.
func File(path string, options Options) (*Spec, error) { return nil, errors.ErrUnsupported }

// Lookup returns what a name, such as Op or I!Op, means at the end of the root module, or nil.
func (s *Spec) Lookup(name string) tla.Decl { return nil }

// LookupIn returns what a name means in a module, once for each distinct instance of that module.
func (s *Spec) LookupIn(module, name string) []tla.Decl { return nil }

// Names lists the names that Lookup knows.
func (s *Spec) Names() []string { return nil }

// Expr resolves text, which starts at pos, as if it stood at the end of the root module within bound.
func (s *Spec) Expr(text string, pos source.Pos, bound ...*tla.Bound) (tla.Expr, error) {
	return nil, errors.ErrUnsupported
}
