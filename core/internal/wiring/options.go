package wiring

import (
	"cmp"
	"go/token"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/manifest"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// options reads the keys of one binding into its resource.
type options struct {
	*wirer
	r    *Resource
	keys []string // of the binding
}

func (o options) path(option string) []string { return append(slices.Clip(o.keys), option) }

func (o options) at(option string) source.Pos { return o.Manifest.Pos(o.path(option)...) }

func (w *wirer) readOptions(r *Resource, keys []string) {
	o, given := options{w, r, keys}, r.Settings
	for _, option := range given.Options() {
		if !slices.Contains(r.Options, option) {
			w.mistakes.Add(o.at(option), "a %s has no option %s; its options are %v", r.Kind, option, r.Options)
		}
	}
	switch r.Kind {
	case stock.Timer:
		o.period()
		r.Jitter, r.Backoff = o.duration("jitter", cmp.Or(given.Jitter, "0s"), 0), o.duration("backoff", cmp.Or(given.Backoff, "0s"), 0)
	case stock.Detector:
		o.period()
		r.Timeout = o.duration("timeout", given.Timeout, 2*r.Period)
	case stock.PerfectDetector:
		o.period()
	case stock.ClientRequests:
		o.fronts()
	case stock.Port:
		if (given.Provides == "") == (given.Requires == "") {
			w.mistakes.Add(r.Pos, "expected a port to name its contract with either provides or requires")
			return
		}
		var err error
		if r.Contract, err = contract.Load(w.Manifest.Dir(), given.Provides+given.Requires, r.Pos); err != nil {
			w.mistakes.Include(err)
		}
	case stock.Own:
		o.own()
	}
	if r.Supplier != "" && given.Requires != "" {
		o.supplier()
	}
}

func (o options) duration(option, text string, least time.Duration) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil || d < least {
		o.mistakes.Add(o.at(option), `expected %s to be a duration of at least %s, such as "250ms"`, option, least)
	}
	return d
}

func (o options) period() {
	o.r.Period = o.duration("period", o.r.Settings.Period, time.Millisecond)
	if _, clash := o.Manifest.Constants[o.r.Name]; clash {
		o.mistakes.Add(o.r.Pos, "a %s and a constant are both named %s, so --set could not tell them apart", o.r.Kind, o.r.Name)
	}
}

func (o options) function(option, name string) {
	if !token.IsIdentifier(name) {
		o.mistakes.Add(o.at(option), "expected %s to name a Go function in this folder", option)
	}
}

func (o options) fronts() {
	given := o.r.Settings
	switch {
	case given.Frontend == "" && given.Accepts == "":
		o.mistakes.Add(o.r.Pos, "expected accepts, the TLA+ set of the requests that may come as JSON, or frontend, a Go function in this folder")
		return
	case given.Frontend == "":
		given.Listener = o.r.Listener()
		o.r.Accepts, o.r.Probe = o.constantExpr("accepts", given.Accepts), o.constantExpr("probe", given.Probe)
		o.checkProbe()
	case given.Accepts != "" || given.Probe != "":
		o.mistakes.Add(o.at("frontend"), "accepts and probe belong to the stock front end, so they do not go with frontend")
	default:
		o.function("frontend", given.Frontend)
	}
	if !manifest.Word.MatchString(given.Listener) {
		o.mistakes.Add(o.at("listener"), `expected listener to be a lower-case name for the protocol, such as "etcd"`)
	}
	for _, listener := range given.OtherListeners() {
		if !manifest.Word.MatchString(listener) || listener == given.Listener {
			o.mistakes.Add(o.at("also"), "expected each key of also to be a lower-case name for another protocol, found %q", listener)
		}
		if !token.IsIdentifier(given.Also[listener].Frontend) {
			o.mistakes.Add(o.at("also"), "expected also.%s.frontend to name a Go function in this folder", listener)
		}
	}
}

func (o options) constantExpr(option, text string) tla.Expr {
	e := o.expr(text, nil, o.path(option)...)
	if e != nil && tla.LevelOf(e) != tla.ConstantLevel {
		o.mistakes.Add(o.at(option), "expected %s to depend on constants only", option)
	}
	return e
}

func (o options) own() {
	r := o.r
	o.function("open", r.Settings.Open)
	if r.Settings.Macro == "" {
		o.mistakes.Add(o.at("macro"), "expected macro to name the mapping macro that models this resource")
	}
	switch r.Settings.Crash {
	case "keeps":
	case "resets":
		r.Survival, r.Reach, r.GlobalHoles = stock.Reset, stock.OwnNode, []int{1, 2}
	default:
		o.mistakes.Add(o.at("crash"), `expected crash to be "resets" or "keeps", for what a node's crash does to the macro's variable`)
	}
}

// supplier takes the built-in contract even if the folder has one of that name: only that one is known to imply the macro.
func (o options) supplier() {
	r := o.r
	if r.Settings.Requires != r.Supplier {
		o.mistakes.Add(o.at("requires"), "a module stands behind a %s by the contract %s, not %s", r.Kind, r.Supplier, r.Settings.Requires)
		return
	}
	var err error
	if r.Contract, err = contract.FromFiles(r.Supplier, nil); err != nil {
		o.mistakes.Include(err)
	}
}
