// Package config reads a model's configuration: TLC's .cfg format, with tuples, records, ranges and
// negative numbers as values.
//
// What TLC has no keyword for is written in a comment that starts with "mpcal-link:", so that both
// tools read the same file. Names are kept with their positions and looked up later, in the spec.
package config

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Config says which behaviours of a spec to explore and what to check of them.
type Config struct {
	Path      string
	Constants []Constant

	Specification, Init, Next, View, Symmetry, Alias *Name // nil if not given

	Invariants, Properties, Constraints, ActionConstraints, Postconditions, Possible []Name

	CheckDeadlock bool
	Simulate      *Simulation // nil unless the model is marked as simulated
}

// Name is the name of something in the spec, such as Op or I!Op.
type Name struct {
	Text string
	Pos  source.Pos
}

// Constant is `Name = Value`, `Name(Args) = Value` or `Name <- Replacement`.
type Constant struct {
	Name        Name
	Module      string // the M of `Name <- [M]X`, or ""
	Args        []value.Value
	Value       value.Value // absent if there is a Replacement
	Replacement *Name
	Required    bool // it comes from the command line or a module's model, so the spec must have the name
}

// Simulation is the directive `\* mpcal-link: simulate runs=R depth=D seed=S`. A field left out is zero.
type Simulation struct {
	Runs, Depth int
	Seed        uint64
}

// Read parses the configuration in a file.
func Read(path string) (*Config, error) {
	text, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse parses a configuration's text. Its errors are *source.Error.
func Parse(path, text string) (*Config, error) {
	c := &Config{Path: path, CheckDeadlock: true}
	if err := parse(c, path, text, (*parser).file); err != nil {
		return nil, err
	}
	return c, nil
}

// Set applies an assignment from the command line, such as N=3, in place of any that the file has for that name.
func (c *Config) Set(assignment string) error {
	return parse(c, "--const "+assignment, assignment, func(p *parser) {
		given := p.constant()
		p.expect(endOfText)
		given.Required = true
		c.Constants = append(slices.DeleteFunc(c.Constants, given.sameTarget), given)
	})
}

// ParseValue parses one value as a configuration writes it. Errors name origin as their file.
func ParseValue(origin, text string) (v value.Value, err error) {
	err = parse(&Config{}, origin, text, func(p *parser) {
		v = p.value()
		p.expect(endOfText)
	})
	return v, err
}

func (c Constant) sameTarget(other Constant) bool {
	return c.Name.Text == other.Name.Text && c.Module == other.Module && slices.EqualFunc(c.Args, other.Args, value.Equal)
}

// DeclaresModelValue reports whether an entry is `v = v`, which TLC takes even if the spec never names v.
func (c Constant) DeclaresModelValue() bool {
	return c.Replacement == nil && c.Args == nil && c.Value == value.Model(c.Name.Text)
}
