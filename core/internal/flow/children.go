package flow

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Children implements tla.Composite.
func (r *Read) Children() []tla.Node { return r.Index }

// WithChildren implements tla.Composite.
func (r *Read) WithChildren(list []tla.Node) tla.Node { return &Read{r.Span, r.Ref, list, r.Result} }

// Children implements tla.Composite.
func (a *Access) Children() []tla.Node { return a.Index }

// WithChildren implements tla.Composite.
func (a *Access) WithChildren(list []tla.Node) tla.Node { return &Access{a.Span, a.Ref, list} }

// Children implements tla.Composite.
func (w *Write) Children() []tla.Node { return append(slices.Clone(w.Index), w.Value) }

// WithChildren implements tla.Composite.
func (w *Write) WithChildren(list []tla.Node) tla.Node {
	return &Write{w.Span, w.Ref, list[:len(w.Index)], list[len(w.Index)]}
}

// Children implements tla.Composite.
func (y *Yield) Children() []tla.Node { return []tla.Node{y.Value} }

// WithChildren implements tla.Composite.
func (y *Yield) WithChildren(list []tla.Node) tla.Node { return &Yield{y.Span, list[0]} }

// Children implements tla.Composite.
func (c *Call) Children() []tla.Node { return c.Args }

// WithChildren implements tla.Composite.
func (c *Call) WithChildren(list []tla.Node) tla.Node {
	return &Call{c.Span, c.Procedure, list, c.Resume}
}
