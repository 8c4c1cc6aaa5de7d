package wiring

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/manifest"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Resource is one stock resource on each node that uses it. Parameters share it if they are passed the same global.
type Resource struct {
	stock.Traits
	Name     string // the global's, or instance-parameter; stored data goes by it
	Pos      source.Pos
	Settings manifest.Binding
	Var      *flow.Var
	Holes    int
	Owner    *Instance // nil for a global

	Period, Jitter time.Duration
	Backoff        time.Duration
	Timeout        time.Duration
	Contract       *contract.Contract // of a port, or of the module that stands behind another kind
	Of             []*Resource        // what a snapshot holds, or the link that an inbox length counts
	Accepts, Probe tla.Expr           // of client requests that have the stock front end; Probe may be nil
}

// Provides reports whether a port is the providing end.
func (r *Resource) Provides() bool { return r.Settings.Provides != "" }

// Listener returns the name of the first listener of client requests.
func (r *Resource) Listener() string { return cmp.Or(r.Settings.Listener, "json") }

// bind returns the resource behind a parameter, or nil after a mistake.
func (w *wirer) bind(instance *Instance, ref *flow.Ref) *Resource {
	keys := []string{"instances", instance.Source, "bind", ref.Name}
	settings, bound := instance.Settings.Bind[ref.Name]
	if !bound {
		w.mistakes.Add(w.Manifest.Pos(keys...), `parameter %s of %s (%s) is not bound; add %s = { resource = "..." } to [instances.%s.bind]`,
			ref.Name, instance.Archetype, ref.Pos(), ref.Name, instance.Source)
		return nil
	}
	r := &Resource{Name: ref.Var.Source, Pos: w.Manifest.Pos(keys...), Settings: settings, Var: ref.Var, Holes: ref.Holes}
	r.Traits, _ = stock.Find(stock.Kind(settings.Resource))
	if ref.Var.Argument {
		r.Name, r.Owner = instance.Source+"-"+ref.Name, instance
	}
	if r.Kind == stock.InboxLength {
		r.Name += "-length"
	}
	same := func(other *Resource) bool {
		return other.Var == r.Var && (other.Kind == stock.InboxLength) == (r.Kind == stock.InboxLength)
	}
	if i := slices.IndexFunc(w.Resources, same); i >= 0 {
		first := w.Resources[i]
		if !reflect.DeepEqual(first.Settings, settings) || first.Holes != r.Holes {
			w.mistakes.Add(r.Pos, "%s is passed the global %s, which is bound differently at %s", ref.Name, r.Name, first.Pos)
		}
		return first
	}
	w.Resources = append(w.Resources, r)
	w.readOptions(r, keys)
	w.checkShape(r, ref)
	return r
}

func (w *wirer) checkShape(r *Resource, ref *flow.Ref) {
	allowed, passed := r.GlobalHoles, "a global"
	if r.Owner != nil {
		allowed, passed = r.PrivateHoles, "an expression"
	}
	if !slices.Contains(allowed, r.Holes) {
		var shapes []string
		for _, holes := range r.GlobalHoles {
			shapes = append(shapes, shape(ref.Name, holes, "a global"))
		}
		for _, holes := range r.PrivateHoles {
			shapes = append(shapes, shape(ref.Name, holes, "an expression"))
		}
		w.mistakes.Add(r.Pos, "a %s has the wrong shape for %s (%s); it needs %s",
			r.Kind, shape(ref.Name, r.Holes, passed), ref.Pos(), strings.Join(shapes, ", or "))
		return
	}
	switch empty := strings.Repeat("[n \\in Nodes |-> ", r.Holes) + r.StartsAs + strings.Repeat("]", r.Holes); {
	case r.StartsAs != "" && (r.Var.In || written(r.Var.Init, r.Holes) != r.StartsAs):
		w.mistakes.Add(r.Var.Init.Pos(), "%s is a %s (%s), so it must start as %s", ref.Name, r.Kind, r.Pos, empty)
	case r.Var.In && r.Variable:
		w.mistakes.Add(r.Var.Init.Pos(), "%s is a %s (%s), so it needs one initial value, not a choice", ref.Name, r.Kind, r.Pos)
	}
}

func shape(name string, holes int, passed string) string {
	return fmt.Sprintf("ref %s%s passed %s", name, strings.Repeat("[_]", holes), passed)
}

// written returns the StartsAs that e plainly is, inside as many function constructors as there are holes.
func written(e tla.Expr, holes int) string {
	switch e := e.(type) {
	case *tla.Binder:
		if holes > 0 && e.Kind == tla.Function {
			return written(e.Body, holes-1)
		}
	case *tla.String:
		if holes == 0 && e.Value == "" {
			return stock.EmptyText
		}
	case *tla.Int:
		if holes == 0 && e.Value == 0 {
			return stock.Zero
		}
	case *tla.Apply:
		if def, ok := e.Op.(*tla.Def); ok && !def.Recursive {
			return written(def.Body, holes)
		}
		if holes == 0 && e.Op == tla.Tuple && len(e.Args) == 0 {
			return stock.Empty
		}
	}
	return ""
}
