// Package derived holds a model that the tool writes from manifests and contracts, and tells its counterexamples
// in their terms: who sent which event, and which clause forbids it.
package derived

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tlamodel"
)

// Model is a model that is ready to load. Its TLA+ expressions are read at the end of the root module.
type Model struct {
	Root    string // the file of the root module
	Options load.Options
	Config  *config.Config
	tlamodel.Derived

	Duties map[string]Duty // by the name of an invariant or property
	Scenes []Scene
	// ScenesPend is set if each scene is an event that a state holds ready, and that the step from it lets happen.
	ScenesPend bool
	// Queues gives, for each variable that maps nodes to a queue of events, the end of a link that takes from it.
	Queues map[string]string
	// EventsOnly is set if the scenes tell a whole counterexample, and its states are the tool's own business.
	EventsOnly bool
	// Needed says, of some of Sought, why a search that never meets it is incomplete.
	Needed map[string]string

	Nodes                  string // the set of nodes
	Shown, Bounds, Assumes []string

	required int // how many invariants are duties
}

// Duty is what is owed to a contract. Its breach has the verdict contract.
type Duty struct {
	Name   string     // what a report calls it, if not by its definition's name
	Breach string     // who fails to do what
	Pos    source.Pos // where it is written, if a finding's own position is not the place
	// Of an invariant about events: the set of <<node, event>> that break it, and whose actions forbid them.
	Culprits   string
	Judge      contract.View
	ByProvider bool
	// Reason, if set, says what is wrong with them at Pos, where no action forbids them.
	Reason string
	// Local, if set, is the function from nodes to the states in which LocalAllows forbids them instead.
	Local string
}

// Scene is a kind of step that a reader should hear of.
type Scene struct {
	Words string // such as "kv sends"
	Which string // the set of <<node, event>>, or of <<node>>, that a step is such a scene for
	// Who is the module that acts, where no process stands for it. To is the one that has the event at once, with no queue.
	Who, To string
}

// Names places the names that the tool adds to a configuration at the top of its file.
func Names(path string, texts ...string) (names []config.Name) {
	for _, text := range texts {
		names = append(names, config.Name{Text: text, Pos: source.Pos{File: path, Line: 1, Column: 1}})
	}
	return names
}

// BoundsOf lists what a configuration sets, and how it cuts the search.
func BoundsOf(cfg *config.Config) (bounds []string) {
	for _, c := range cfg.Constants {
		switch {
		case c.Replacement != nil:
			bounds = append(bounds, c.Name.Text+" <- "+c.Replacement.Text)
		case c.Args == nil:
			bounds = append(bounds, c.Name.Text+" = "+strings.ReplaceAll(c.Value.String(), ", ", ","))
		}
	}
	for _, names := range [][]config.Name{cfg.Constraints, cfg.ActionConstraints} {
		for _, name := range names {
			bounds = append(bounds, "constraint "+name.Text)
		}
	}
	return bounds
}

// Require adds an invariant that is a duty. Duties come first, so that a breach is not reported as its consequence.
func (m *Model) Require(name string, duty Duty) {
	m.Config.Invariants = slices.Insert(slices.Clone(m.Config.Invariants), m.required, Names(m.Config.Path, name)...)
	m.Duties[name], m.required = duty, m.required+1
}

// Promise adds a temporal property that is a duty.
func (m *Model) Promise(name string, duty Duty) {
	m.Config.Properties = slices.Concat(m.Config.Properties, Names(m.Config.Path, name))
	m.Duties[name], m.ByClause = duty, append(m.ByClause, name)
}
