package check

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/certificate"
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Composition is documented at core.Composition.
type Composition struct {
	parts []part
	links []Link
}

// part is one module of a composition.
type part struct {
	*pluginv1.Description
	folder, label string
}

func (p part) subject() certificate.Subject { return certificate.Module(p.Name, p.SourceHash) }

// Add puts a module in the composition. Its spec is in folder, which reports call label; both may be empty.
func (c *Composition) Add(module *pluginv1.Description, folder, label string) {
	if module.TestedOnly {
		folder = ""
	}
	c.parts = append(c.parts, part{module, folder, label})
}

// Join links a port that provides to one that requires. Modules are numbered from 0 as they were added,
// and ports as they were described.
func (c *Composition) Join(provider, provided, consumer, required int) {
	c.links = append(c.links, Link{Provider: c.parts[provider].side(provided), Consumer: c.parts[consumer].side(required)})
}

func (p part) side(index int) Side {
	port := p.Ports[index]
	side := Side{Module: p.Name, Port: port.Name, Contract: port.Contract, Files: port.Files}
	if len(side.Files) == 0 {
		if builtin, err := contract.FromFiles(port.Contract, nil); err == nil && builtin.Version == int(port.Version) {
			side.Files = builtin.Files
		}
	}
	if p.folder != "" && exists(filepath.Join(p.folder, port.Contract+".tla")) {
		side.Dir = p.folder
	}
	return side
}

// Describe says of the module in folder what its plugin would, as far as a check needs.
func Describe(folder string) (*pluginv1.Description, error) {
	module, err := wiring.Load(folder)
	if err != nil {
		return nil, err
	}
	description := &pluginv1.Description{Name: module.Manifest.Name, SourceHash: module.Hash()}
	for _, r := range module.Resources {
		if c := r.Contract; c != nil {
			description.Ports = append(description.Ports,
				&pluginv1.Port{Name: r.Name, Contract: c.Name, Version: uint32(c.Version), Provides: r.Provides(), Files: c.Files})
		}
	}
	return description, nil
}

// targets lists what a check of the composition is made of.
func (c *Composition) targets() (targets []target) {
	for i, p := range c.parts {
		if p.folder == "" {
			targets = append(targets, target{path: p.Name, plugin: &c.parts[i]})
		} else {
			targets = append(targets, p.target())
		}
	}
	for i := range c.links {
		targets = append(targets, c.linkTarget(i))
	}
	return targets
}

func (p part) target() target {
	return target{path: filepath.Clean(p.folder), label: p.label, module: true, quick: true}
}

func (c *Composition) linkTarget(i int) target {
	link := &c.links[i]
	t := target{path: link.name(), link: link}
	sides := []Side{link.Provider, link.Consumer}
	// A hand-written module may name a contract that has no model, and then no check can cover the link.
	handWritten := slices.ContainsFunc(c.parts, func(p part) bool {
		return p.TestedOnly && (p.Name == sides[0].Module || p.Name == sides[1].Module)
	})
	if provided, required := link.contracts(); handWritten && provided.Equal(required) && provided.Files[provided.Name+".cfg"] == "" {
		t.testedOnly = true
		return t
	}
	for _, side := range sides {
		if len(side.Files) == 0 {
			t.err = fmt.Errorf("cannot check the link %s: %s carries no text of its contract %s, and no built-in one has that name and version; build it with that text",
				t.path, side.Module, side.Contract)
		}
	}
	return t
}

// name gives the link as --link takes it.
func (l *Link) name() string {
	return fmt.Sprintf("%s.%s=%s.%s", l.Provider.Module, l.Provider.Port, l.Consumer.Module, l.Consumer.Port)
}

func (l *Link) contracts() (provided, required certificate.Contract) {
	return certificate.Contract{Name: l.Provider.Contract, Files: l.Provider.Files}, certificate.Contract{Name: l.Consumer.Contract, Files: l.Consumer.Files}
}

// checkPlugin answers for a module whose spec is not at hand.
func (c *checker) checkPlugin(p *part) {
	if p.TestedOnly {
		c.publish(&report.Result{Verdict: search.Incomplete, Target: p.Name, Remark: "it is hand-written, so it is tested only and no check covers it"})
		return
	}
	c.publish(failure(p.Name, "", fmt.Errorf("cannot check %s: its spec is not beside its plugin; name the module's folder instead", p.Name)))
}
