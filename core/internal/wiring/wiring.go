// Package wiring holds a manifest against its spec: every constant has a value, every process a
// place, and every ref parameter a stock resource of the right shape.
//
// The compiler and the checker both start from its result, so a module is checked under the macros
// of the very resources that it runs on, whatever its own mapping clauses say.
package wiring

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/manifest"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Module is a spec joined to its manifest.
type Module struct {
	Manifest  *manifest.Manifest
	Options   load.Options // that Spec was loaded with
	Spec      *load.Spec
	Program   *flow.Program
	Node      *tla.Bound // what `node` means in the manifest's expressions
	Constants map[tla.Decl]Constant
	Instances []*Instance // those that are compiled
	Resources []*Resource
}

// Instance is an instance of an archetype, with where it runs and on what.
type Instance struct {
	*flow.Process
	Settings  manifest.Instance
	Self, On  tla.Expr // or nil, for the node's number and for wherever that is one of the ids
	Resources map[flow.Target]*Resource
}

type wirer struct {
	*Module
	mistakes source.Errors
}

// Load reads the module in dir.
func Load(dir string) (*Module, error) {
	m, err := manifest.Read(dir)
	if err != nil {
		return nil, err
	}
	w := &wirer{Module: &Module{Manifest: m, Node: &tla.Bound{Name: "node"}, Constants: map[tla.Decl]Constant{}}}
	w.Options = load.Options{Libraries: stock.Libraries(), MacroModules: []string{stock.MacroModule}, Mappings: w.mappings()}
	if err := w.mistakes.Err(); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, m.Spec)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		specs, _ := fs.Glob(os.DirFS(m.Dir()), "*.tla") // the pattern is sound
		return nil, source.Errorf(m.Pos("spec"), "there is no %s in this folder; its .tla files are %v", m.Spec, specs)
	}
	if w.Spec, err = load.File(path, w.Options); err != nil {
		return nil, err
	}
	if w.Spec.Algorithm == nil || !w.Spec.Algorithm.Program.MPCal {
		return nil, source.Errorf(m.Pos("spec"), "%s holds no --mpcal algorithm", m.Spec)
	}
	w.Program = w.Spec.Algorithm.Program
	w.constants()
	w.instances()
	w.joinViews()
	w.checkNothingHidden()
	w.checkBackup()
	return w.Module, w.mistakes.Err()
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// mappings puts each bound parameter under the macro of its resource.
func (w *wirer) mappings() (overrides []flow.Override) {
	for _, instance := range sortedKeys(w.Manifest.Instances) {
		bindings := w.Manifest.Instances[instance].Bind
		for _, parameter := range sortedKeys(bindings) {
			name := bindings[parameter].Resource
			traits, known := stock.Find(stock.Kind(name))
			if !known {
				w.mistakes.Add(w.Manifest.Pos("instances", instance, "bind", parameter, "resource"),
					"unknown resource %q%s (the stock resources are %v)", name, source.Suggest(name, stock.Names()), stock.Names())
			}
			override := flow.Override{Pos: w.Manifest.Pos("instances", instance, "bind", parameter),
				Instance: instance, Parameter: parameter, Macro: traits.Macro}
			switch traits.Kind {
			case stock.Own:
				override.Macro, override.Own = bindings[parameter].Macro, true
			case stock.Snapshot:
				override.Snapshot = bindings[parameter].Of
			}
			overrides = append(overrides, override)
		}
	}
	return overrides
}

func (w *wirer) instances() {
	var names []string
	for _, process := range w.Program.Processes {
		names = append(names, process.Source)
		settings, listed := w.Manifest.Instances[process.Source]
		switch {
		case settings.ModelOnly:
		case !listed:
			w.mistakes.Add(process.Pos(), "%s has no [instances.%s] in %s; bind its parameters there, or mark it model-only = true",
				process.Source, process.Source, manifest.FileName)
		case process.Archetype == "":
			w.mistakes.Add(process.Pos(), "%s is a plain process, and only an instance of an archetype can be compiled", process.Source)
		default:
			w.instance(process, settings)
		}
	}
	for name := range w.Manifest.Instances {
		if !slices.Contains(names, name) {
			w.mistakes.Add(w.Manifest.Pos("instances", name), "the spec has no process %s%s", name, source.Suggest(name, names))
		}
	}
	if len(w.Instances) == 0 && len(w.mistakes) == 0 {
		w.mistakes.Add(w.Manifest.Pos("instances"), "the module has no instance to run")
	}
}

func (w *wirer) instance(process *flow.Process, settings manifest.Instance) {
	instance := &Instance{Process: process, Settings: settings, Resources: map[flow.Target]*Resource{},
		Self: w.expr(settings.Self, []*tla.Bound{w.Node}, "instances", process.Source, "self"),
		On:   w.expr(settings.On, nil, "instances", process.Source, "on")}
	w.Instances = append(w.Instances, instance)
	var reportable []string
	for _, ref := range process.Refs {
		if r := w.bind(instance, ref); r != nil {
			if instance.Resources[ref.Target] = r; r.Variable {
				reportable = append(reportable, ref.Name)
			}
		}
	}
	w.checkAccesses(instance)
	for _, v := range instance.Locals() {
		reportable = append(reportable, v.Source)
	}
	for _, name := range settings.Report {
		if !slices.Contains(reportable, name) {
			w.mistakes.Add(w.Manifest.Pos("instances", process.Source, "report"),
				"%s has no variable %s to report%s", process.Source, name, source.Suggest(name, reportable))
		}
	}
}

// Locals returns the variables that the process itself holds, in an order in which they can be initialised.
func (i *Instance) Locals() []*flow.Var {
	return slices.DeleteFunc(slices.Clone(i.InitOrder), func(v *flow.Var) bool {
		return slices.ContainsFunc(i.Refs, func(ref *flow.Ref) bool { return ref.Var == v })
	})
}

// expr resolves the expression at a key of the manifest. It returns nil if there is none, or a mistake.
func (w *wirer) expr(text string, bound []*tla.Bound, keys ...string) tla.Expr {
	if text == "" {
		return nil
	}
	e, err := w.Spec.Expr(text, w.Manifest.TextPos(keys...), bound...)
	if err != nil {
		w.mistakes.Include(err)
		return nil
	}
	return e
}

// files returns all that the module is built from.
func (m *Module) files() []source.File {
	files := append([]source.File{m.Manifest.File}, m.Spec.Files...)
	for _, r := range m.Resources {
		if r.Contract != nil {
			files = append(files, r.Contract.Sources()...)
		}
	}
	return files
}

// Hash identifies all that the module is built from, wherever its folder is.
func (m *Module) Hash() string {
	hash := sha256.New()
	for _, file := range m.files() {
		fmt.Fprintf(hash, "%d:%s", len(file.Text), file.Text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
