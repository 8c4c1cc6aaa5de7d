// Package contract reads the declarations that make a TLA+ module a contract: its version, who
// sends each event, the types of their arguments, what it promises in time, and what one node can see of it.
package contract

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// NodesConstant is the constant of a contract that stands for the nodes of the cluster.
const NodesConstant = "Nodes"

var argumentTypes = []string{"integer", "value", "opaque", "blob"}

// Contract is a loaded contract.
type Contract struct {
	resource.Contract
	Spec  *load.Spec
	Model source.File // the configuration for the checks of a link; its Text is empty if there is none

	// Each of these is nil if the contract does not declare it.
	Progress, Urgent                  *tla.Def
	LocalInit, LocalAllows, LocalNext *tla.Def
}

// Sources returns all the files that the contract is made of.
func (c *Contract) Sources() []source.File { return append(slices.Clone(c.Spec.Files), c.Model) }

// read completes a contract whose module has been loaded.
func read(name string, spec *load.Spec, model source.File) (*Contract, error) {
	r := reader{spec: spec, top: source.Pos{File: spec.Files[0].Path, Line: 1, Column: 1}}
	c := &Contract{Spec: spec, Model: model, Contract: resource.Contract{Name: name, Version: r.version(), Files: map[string]string{}}}
	for _, file := range c.Sources() {
		if file.Text != "" {
			c.Files[filepath.Base(file.Path)] = file.Text
		}
	}
	types := r.types()
	c.Events = slices.Concat(r.events("ConsumerEvents", false, types), r.events("ProviderEvents", true, types))
	r.definition("Init", 0)
	r.requireDomains(c)
	r.definition(plug.Close, 1)
	if spec.Lookup("Progress") != nil {
		c.Progress, c.Urgent = r.operator("Progress", 1), r.operator("Urgent", 2)
	}
	if spec.Lookup("LocalInit") != nil || spec.Lookup("LocalAllows") != nil || spec.Lookup("LocalNext") != nil {
		c.LocalInit, c.LocalAllows, c.LocalNext = r.operator("LocalInit", 0), r.operator("LocalAllows", 2), r.operator("LocalNext", 2)
	}
	if _, declared := spec.Lookup(NodesConstant).(*tla.Constant); !declared {
		r.mistakes.Add(r.top, "a contract must declare the constant %s", NodesConstant)
	}
	r.refuseParameters(c)
	return c, r.mistakes.Err()
}

type reader struct {
	spec     *load.Spec
	top      source.Pos
	mistakes source.Errors
}

// operator returns a definition that a contract must have, or nil.
func (r *reader) operator(name string, params int) *tla.Def {
	def, defined := r.spec.Lookup(name).(*tla.Def)
	if !defined || len(def.Params) != params {
		noun := "parameters"
		if params == 1 {
			noun = "parameter"
		}
		r.mistakes.Add(r.top, "a contract must define %s, with %d %s", name, params, noun)
		return nil
	}
	return def
}

// definition returns the body of such a definition, or nil.
func (r *reader) definition(name string, params int) tla.Expr {
	if def := r.operator(name, params); def != nil {
		return def.Body
	}
	return nil
}

// expect reports a body that is there, but not written as the tool needs.
func (r *reader) expect(body tla.Expr, what string) {
	if body != nil {
		r.mistakes.Add(body.Pos(), "expected %s", what)
	}
}

func (r *reader) version() int {
	body := r.definition("Version", 0)
	if number, ok := body.(*tla.Int); ok && number.Value > 0 {
		return int(number.Value)
	}
	r.expect(body, "a positive number")
	return 0
}

func (r *reader) types() map[string]string {
	types := map[string]string{}
	body := r.definition("Types", 0)
	if empty, ok := body.(*tla.Apply); ok && empty.Op == tla.Tuple && len(empty.Args) == 0 {
		return types
	}
	record, ok := body.(*tla.Record)
	if !ok || record.Set {
		r.expect(body, `a record such as [index |-> "integer"], or <<>>`)
		return types
	}
	for _, field := range record.Fields {
		if text, ok := field.Value.(*tla.String); ok && slices.Contains(argumentTypes, text.Value) {
			types[field.Name] = text.Value
		} else {
			r.expect(field.Value, fmt.Sprintf("one of %q", argumentTypes))
		}
	}
	return types
}

func (r *reader) events(list string, byProvider bool, types map[string]string) (events []resource.Event) {
	body := r.definition(list, 0)
	set, ok := body.(*tla.Apply)
	if !ok || set.Op != tla.SetOf {
		r.expect(body, `a set of names, such as {"Propose"}`)
		return nil
	}
	for _, element := range set.Args {
		var action *tla.Def
		if name, ok := element.(*tla.String); ok && name.Value != plug.Close {
			action, _ = r.spec.Lookup(name.Value).(*tla.Def)
		}
		if action == nil || len(action.Params) == 0 {
			r.expect(element, "the name of an action, other than Close, whose first parameter is the node")
			continue
		}
		event := resource.Event{Name: action.Name, ByProvider: byProvider}
		for _, param := range action.Params[1:] {
			if types[param.Name] == "" || param.Name == resource.EventField {
				r.mistakes.Add(param.Pos(), "an event's argument needs an entry in Types, and cannot be named %s", resource.EventField)
			}
			event.Args = append(event.Args, resource.Argument{Name: param.Name, Type: types[param.Name]})
		}
		events = append(events, event)
	}
	return events
}
