package gen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// program writes the manifest as the package's one exported value.
func (g *generator) program() string {
	var t text
	t.line("// Module is the module %s, ready to run as a plugin.", g.Manifest.Name)
	t.line("var Module = rt.NewModule(rt.Program{\nName: %q,\nSourceHash: %q,", g.Manifest.Name, g.Hash())
	if size := g.Manifest.Cluster.Default; size != nil {
		t.line("DefaultNodes: %d,", *size)
	}
	t.line("Constants: map[string]rt.Value{")
	for _, name := range slices.SortedFunc(maps.Keys(g.Constants), func(a, b tla.Decl) int {
		return strings.Compare(a.String(), b.String())
	}) {
		if constant := g.Constants[name]; constant.Origin == wiring.Setting {
			t.line("%q: %s,", name.String(), settingValue(constant.Value))
		}
	}
	t.line("},\nBindings: []rt.Binding{")
	for _, r := range g.Resources {
		t.line("{Name: %q, Kind: %q%s},", r.Name, r.Kind, bindingOptions(r))
	}
	t.line("},")
	if backup := g.Manifest.Backup; backup != nil {
		t.line("Backup: &rt.Backup{Port: %q, Index: %q, Omit: %#v},", g.BackupPorts()[0].Name, backup.Index, backup.Omit)
	}
	t.add("Records: specRecords,\nSources: specSources,\nConfigure: configure,\n}")
	for _, r := range g.Resources {
		if r.Accepts != nil {
			t.add(g.withJSON(r))
		}
	}
	t.line(")\n")
	return t.String()
}

func settingValue(v value.Value) string {
	switch v.Kind() {
	case value.KindInt:
		return fmt.Sprintf("rt.Int(%d)", v.Int())
	case value.KindBool:
		return fmt.Sprintf("rt.Bool(%t)", v.Bool())
	}
	return fmt.Sprintf("rt.Name(%q)", v.Text())
}

func bindingOptions(r *wiring.Resource) string {
	switch r.Kind {
	case stock.Detector:
		return fmt.Sprintf(", Period: %d /* %[1]s */, Timeout: %d /* %[2]s */", r.Period, r.Timeout)
	case stock.PerfectDetector:
		return fmt.Sprintf(", Period: %d /* %[1]s */", r.Period)
	case stock.File:
		return fmt.Sprintf(", Global: %t", r.Owner == nil)
	case stock.Own:
		return fmt.Sprintf(", Open: rt.Open(%s)", r.Settings.Open)
	case stock.InboxLength, stock.Snapshot:
		var names []string
		for _, part := range r.Of {
			names = append(names, part.Name)
		}
		return fmt.Sprintf(", Of: %#v", names)
	case stock.Timer:
		options := fmt.Sprintf(", Period: %d /* %[1]s */, Jitter: %d /* %[2]s */", r.Period, r.Jitter)
		if r.Backoff > 0 {
			options += fmt.Sprintf(", Backoff: %d /* %[1]s */", r.Backoff)
		}
		return options
	case stock.ClientRequests:
		return frontOptions(r)
	}
	if r.Contract != nil {
		var t text
		t.line(", Provides: %t, Contract: rt.Contract{Name: %q, Version: %d, Events: []rt.Event{", r.Provides(), r.Contract.Name, r.Contract.Version)
		for _, event := range r.Contract.Events {
			var args []string
			for _, arg := range event.Args {
				args = append(args, fmt.Sprintf("{Name: %q, Type: %q}", arg.Name, arg.Type))
			}
			t.line("{Name: %q, ByProvider: %t, Args: []rt.Argument{%s}},", event.Name, event.ByProvider, strings.Join(args, ", "))
		}
		t.line("}, Files: map[string]string{")
		for _, name := range slices.Sorted(maps.Keys(r.Contract.Files)) {
			t.line("%q: %s,", name, quoteLines(r.Contract.Files[name]))
		}
		return t.String() + "}}"
	}
	return ""
}

func frontOptions(r *wiring.Resource) string {
	b := r.Settings
	const front = "Listener: %q, Frontend: rt.Frontend(%s),\nTry: %q"
	options := fmt.Sprintf(", "+front, b.Listener, b.Frontend, b.Try)
	if b.Frontend == "" {
		options = fmt.Sprintf(", Listener: %q, Try: %q", r.Listener(), b.Try)
	}
	if len(b.Also) == 0 {
		return options
	}
	options += ", Also: []rt.Front{\n"
	for _, listener := range b.OtherListeners() {
		options += fmt.Sprintf("{"+front+"},\n", listener, b.Also[listener].Frontend, b.Also[listener].Try)
	}
	return options + "}"
}

// quoteLines writes a text as a Go string that a reader can follow line by line.
func quoteLines(text string) string {
	lines := []string{`""`}
	for line := range strings.Lines(text) {
		lines = append(lines, strconv.Quote(line))
	}
	return strings.Join(lines, " +\n")
}

// configure writes the function that checks the assumptions and places the processes.
func (g *generator) configure(instances []*instance) string {
	f := g.newFunction()
	var t, start text
	t.line("// configure checks the assumptions, and returns what starts a node's processes.")
	t.line("func configure(cluster *rt.Cluster) func(*rt.Node) {\nsp := &spec{cluster: cluster}")
	for _, assumption := range g.Spec.Assumptions {
		t.line("if %s {\n%s\n}", not(f.expr(assumption.Body)).text,
			failure(assumption.Pos(), "these settings break the assumption: "+g.sourceLine(assumption.Pos())))
	}
	for _, i := range instances {
		place := f.placement(i.Instance)
		placement := f.locals.fresh(i.Source+"Placement", &g.top)
		t.line("%s := %s", placement, place)
		start.line("if self, here := %s.On(node); here {\n%s(sp, node, self)\n}", placement, i.start)
	}
	t.line("return func(node *rt.Node) {\n%s}\n}\n", start.String())
	return t.String()
}

func (f *function) placement(i *wiring.Instance) string {
	ids, on, self := f.value(i.ID), "cluster.Nodes()", "nil"
	if !i.Set {
		ids = call("rt.SetOf", ids)
	}
	if i.On != nil {
		on = f.value(i.On)
	}
	if i.Self != nil {
		f.bound[f.Node] = valueCode("node")
		self = closure("node rt.Value", valueType, f.returning(i.Self, valueType))
	}
	return call("cluster.Place", fmt.Sprintf("%q", i.Source), ids, on, self)
}
