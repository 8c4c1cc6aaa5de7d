package wiring

import (
	"cmp"
	"fmt"
	"go/token"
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
	Contract       *contract.Contract
}

// IsVariable reports whether the resource is a variable, log or map.
func (r *Resource) IsVariable() bool { return r.Macro == "" }

// Provides reports whether a port is the providing end.
func (r *Resource) Provides() bool { return r.Settings.Provides != "" }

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
	if i := slices.IndexFunc(w.Resources, func(other *Resource) bool { return other.Var == r.Var }); i >= 0 {
		first := w.Resources[i]
		if first.Settings != settings || first.Holes != r.Holes {
			w.mistakes.Add(r.Pos, "%s is passed the global %s, which is bound differently at %s", ref.Name, r.Name, first.Pos)
		}
		return first
	}
	w.Resources = append(w.Resources, r)
	w.checkShape(r, ref)
	w.readOptions(r, func(option string) source.Pos { return w.Manifest.Pos(append(keys, option)...) })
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
	switch empty := strings.Repeat("[n \\in Nodes |-> ", r.Holes) + "<<>>" + strings.Repeat("]", r.Holes); {
	case r.StartsEmpty && (r.Var.In || !isEmpty(r.Var.Init, r.Holes)):
		w.mistakes.Add(r.Var.Init.Pos(), "%s is a %s (%s), so it must start as %s", ref.Name, r.Kind, r.Pos, empty)
	case r.Var.In && r.IsVariable():
		w.mistakes.Add(r.Var.Init.Pos(), "%s is a %s (%s), so it needs one initial value, not a choice", ref.Name, r.Kind, r.Pos)
	}
}

func shape(name string, holes int, passed string) string {
	return fmt.Sprintf("ref %s%s passed %s", name, strings.Repeat("[_]", holes), passed)
}

// isEmpty reports whether e is plainly <<>>, inside as many function constructors as there are holes.
func isEmpty(e tla.Expr, holes int) bool {
	switch e := e.(type) {
	case *tla.Binder:
		return holes > 0 && e.Kind == tla.Function && isEmpty(e.Body, holes-1)
	case *tla.Apply:
		if def, ok := e.Op.(*tla.Def); ok && !def.Recursive {
			return isEmpty(def.Body, holes)
		}
		return holes == 0 && e.Op == tla.Tuple && len(e.Args) == 0
	}
	return false
}

func (w *wirer) readOptions(r *Resource, at func(option string) source.Pos) {
	given := r.Settings
	for _, option := range given.Options() {
		if !slices.Contains(r.Options, option) {
			w.mistakes.Add(at(option), "a %s has no option %s; its options are %v", r.Kind, option, r.Options)
		}
	}
	duration := func(option, text string, least time.Duration) time.Duration {
		d, err := time.ParseDuration(text)
		if err != nil || d < least {
			w.mistakes.Add(at(option), `expected %s to be a duration of at least %s, such as "250ms"`, option, least)
		}
		return d
	}
	switch r.Kind {
	case stock.Timer:
		r.Period, r.Jitter = duration("period", given.Period, time.Millisecond), duration("jitter", cmp.Or(given.Jitter, "0s"), 0)
		r.Backoff = duration("backoff", cmp.Or(given.Backoff, "0s"), 0)
		if _, clash := w.Manifest.Constants[r.Name]; clash {
			w.mistakes.Add(r.Pos, "a timer and a constant are both named %s, so --set could not tell them apart", r.Name)
		}
	case stock.ClientRequests:
		if !manifest.Word.MatchString(given.Listener) {
			w.mistakes.Add(at("listener"), `expected listener to be a lower-case name for the protocol, such as "etcd"`)
		}
		if !token.IsIdentifier(given.Frontend) {
			w.mistakes.Add(at("frontend"), "expected frontend to name a Go function in this folder")
		}
	case stock.Port:
		if (given.Provides == "") == (given.Requires == "") {
			w.mistakes.Add(r.Pos, "expected a port to name its contract with either provides or requires")
			return
		}
		var err error
		if r.Contract, err = contract.Load(w.Manifest.Dir(), given.Provides+given.Requires, r.Pos); err != nil {
			w.mistakes.Include(err)
		}
	}
}
