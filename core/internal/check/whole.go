package check

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/modulecheck"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/whole"
)

// wholeModel gives a module's bounds when it is searched together with others.
const wholeModel = "whole.cfg"

// wholeTarget is the composition as one model.
func (c *checker) wholeTarget(name string, composition *Composition) target {
	t := target{path: name, whole: composition}
	switch {
	case composition == nil || len(composition.links) == 0:
		t.err = fmt.Errorf("--whole is for modules joined by +, and %s is not", name)
	case c.Config != "" || c.Replay != "" || len(c.Models)+len(c.Constants) > 0:
		t.err = errors.New("--whole takes its bounds from each module's models/" + wholeModel + ", so it cannot go with --config, --const, --model or --replay")
	}
	return t
}

// checkWhole searches a composition as one model. That earns no certificate.
func (c *checker) checkWhole(t target) {
	c.uncertified = true
	c.publish(c.run(&report.Result{Target: t.path + " as a whole"}, func(j *job) (err error) {
		var parts []whole.Part
		for _, p := range t.whole.parts {
			loaded, err := c.loadPart(p)
			if err != nil {
				return err
			}
			parts = append(parts, loaded)
		}
		var links []whole.Link
		for _, l := range t.whole.links {
			links = append(links, whole.Link{
				Provider: whole.Port{Module: l.Provider.Module, Port: l.Provider.Port},
				Consumer: whole.Port{Module: l.Consumer.Module, Port: l.Consumer.Port}})
		}
		if j.simulation, err = c.simulation(&config.Config{}, false); err != nil {
			return err
		}
		if j.Model, err = whole.New(parts, links); err != nil {
			return err
		}
		return c.load(j)
	}).Result)
}

func (c *checker) loadPart(p part) (whole.Part, error) {
	loaded := whole.Part{Name: p.Name}
	path := filepath.Join(p.folder, "models", wholeModel)
	if p.folder == "" || !exists(path) {
		return loaded, fmt.Errorf("--whole needs the spec of %s, and its bounds in models/%s", p.Name, wholeModel)
	}
	cfg, _, err := c.readConfig(path)
	if err != nil {
		return loaded, err
	}
	if loaded.Model, err = modulecheck.New(p.folder, cfg, c.SearchPath); err != nil {
		return loaded, err
	}
	loaded.Spec, err = load.File(loaded.Model.Root, loaded.Model.Options)
	return loaded, err
}
