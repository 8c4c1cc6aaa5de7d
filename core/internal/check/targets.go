package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/manifest"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// quickPrefix starts the names of the models that are checked before a module may run.
const quickPrefix = "quick"

// target is a spec or a module's folder, with the configurations to check it under, or else a piece of a composition.
type target struct {
	path    string
	label   string // what results call it, if not its path
	quick   bool   // its quick models are the default, rather than all
	module  bool
	configs []string
	others  []string // the module's models that were not chosen
	err     error    // why it cannot be checked

	whole      *Composition
	link       *Link
	testedOnly bool  // no check can cover the link
	plugin     *part // which has no spec
}

func (t target) name() string { return cmp.Or(t.label, t.path) }

func (c *checker) findTargets(names []string) (targets []target, err error) {
	for _, name := range names {
		for _, t := range c.expand(name) {
			// Two modules can share a name, so only a file or folder is surely the same as another.
			if i := slices.IndexFunc(targets, func(old target) bool { return old.path == t.path }); i >= 0 && t.link == nil && t.plugin == nil {
				targets[i].quick = targets[i].quick && t.quick
			} else {
				targets = append(targets, t)
			}
		}
	}
	for i := range targets {
		switch t := &targets[i]; {
		case t.err != nil, t.whole != nil, t.link != nil, t.plugin != nil:
		case t.module && c.Config == "":
			t.quick = t.quick && len(c.Models) == 0
			t.findModels()
		default:
			t.configs = []string{cmp.Or(c.Config, strings.TrimSuffix(t.path, filepath.Ext(t.path))+".cfg")}
			if folder := filepath.Dir(t.path); c.Config == "" && !exists(t.configs[0]) && isModule(folder) {
				if filepath.IsLocal(folder) && folder != "." {
					folder = "./" + folder // a bare name may be a built-in module's
				}
				t.err = fmt.Errorf("%s is part of a module, which is checked by its folder: mpcal-link check %s", t.path, folder)
				t.configs = nil
			}
		}
	}
	if len(c.Models) == 0 || len(targets) == 1 && targets[0].err != nil {
		return targets, nil
	}
	return targets, chooseModels(targets, c.Models)
}

func (c *checker) expand(name string) []target {
	var composition *Composition
	var err error
	if c.Resolve != nil {
		composition, err = c.Resolve(name)
	}
	switch linked := composition != nil && len(composition.parts) > 1; {
	case err != nil:
		return []target{{path: name, err: err}}
	case c.Whole:
		return []target{c.wholeTarget(name, composition)}
	case linked && (c.Config != "" || c.Replay != ""):
		return []target{{path: name, err: fmt.Errorf("--config and --replay are for one model, and %s has several; name one module", name)}}
	case composition != nil:
		return composition.targets()
	}
	return expandPath(name)
}

func expandPath(name string) []target {
	if filepath.Base(name) == "..." {
		return modulesUnder(filepath.Dir(name))
	}
	t := target{path: filepath.Clean(name)}
	info, err := os.Stat(t.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && exists(t.path+".tla"):
		t.path += ".tla" // as TLC allows
	case errors.Is(err, fs.ErrNotExist):
		t.err = fmt.Errorf("%s: there is no such file or folder", name)
	case err != nil:
		t.err = err
	case info.IsDir() && !isModule(t.path):
		t.err = fmt.Errorf("%s has no %s; name a .tla file, or write %s for the modules under it", name, manifest.FileName, filepath.Join(name, "..."))
	case strings.EqualFold(filepath.Ext(name), ".cfg"):
		t.err = fmt.Errorf("%s is a configuration; name its spec or module, and give this with --config", name)
	case !info.IsDir() && filepath.Ext(name) == ".plugin":
		t.err = fmt.Errorf("%s is a plugin, and a check needs its spec; name the module's folder", name)
	default:
		t.module = info.IsDir()
	}
	return []target{t}
}

func isModule(folder string) bool { return exists(filepath.Join(folder, manifest.FileName)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// modulesUnder skips the folders that the go command's patterns do.
func modulesUnder(root string) (targets []target) {
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name := entry.Name(); path != "." && (name == "testdata" || name[0] == '.' || name[0] == '_') {
			return fs.SkipDir
		}
		if folder := filepath.Join(root, path); isModule(folder) {
			targets = append(targets, target{path: folder, module: true})
		}
		return nil
	})
	if err == nil && len(targets) == 0 {
		err = fmt.Errorf("no folder under it has a %s", manifest.FileName)
	}
	if err != nil {
		return []target{{path: root, err: fmt.Errorf("%s: %w", root, err)}}
	}
	return targets
}

// findModels chooses a module's models. One that has no quick models needs them all.
func (t *target) findModels() {
	slow := func(config string) bool { return !strings.HasPrefix(modelName(config), quickPrefix) }
	t.configs, t.err = models(t.path)
	if quick := slices.DeleteFunc(slices.Clone(t.configs), slow); t.quick && len(quick) > 0 {
		t.configs, t.others = quick, slices.DeleteFunc(t.configs, func(config string) bool { return !slow(config) })
	}
}

func models(module string) (configs []string, err error) {
	folder := filepath.Join(module, "models")
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), ".cfg") && entry.Name()[0] != '.' {
			configs = append(configs, filepath.Join(folder, entry.Name()))
		}
	}
	if len(configs) == 0 {
		return nil, fmt.Errorf("%s has no model: put a .cfg file in %s", module, folder)
	}
	return configs, nil
}

func modelName(config string) string {
	return strings.TrimSuffix(filepath.Base(config), filepath.Ext(config))
}

// chooseModels keeps the models that a pattern matches. One that matches nothing is a mistake, not an empty pass.
func chooseModels(targets []target, patterns []string) error {
	var all []string
	for _, t := range targets {
		if t.module {
			all = append(all, t.configs...)
		}
	}
	chosen := map[string]bool{}
	for _, pattern := range patterns {
		if _, err := filepath.Match(pattern, ""); err != nil {
			return fmt.Errorf("--model %s: %w", pattern, err)
		}
		var unmatched []string
		for _, config := range all {
			bare, _ := filepath.Match(pattern, modelName(config))
			if full, _ := filepath.Match(pattern, filepath.Base(config)); bare || full {
				chosen[config] = true
			} else {
				unmatched = append(unmatched, modelName(config))
			}
		}
		if len(unmatched) == len(all) {
			return fmt.Errorf("--model %s matches no file in a module's models folder%s", pattern, source.Suggest(pattern, unmatched))
		}
	}
	for i := range targets {
		if t := &targets[i]; t.module {
			t.others = slices.DeleteFunc(slices.Clone(t.configs), func(config string) bool { return chosen[config] })
			t.configs = slices.DeleteFunc(t.configs, func(config string) bool { return !chosen[config] })
		}
	}
	return nil
}
