// Package certificate records that a check passed, and of exactly what.
//
// A certificate holds no time and no path, so the same check writes the same bytes on any machine. It is never an
// error for one to be altered or from another checker: it is then as if there were none.
// Anyone can write one, so it guards against mistakes and not against malice.
package certificate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

const (
	format  = "mpcal-link certificate"
	version = 1
	// checkerVersion must rise with any change to the Go after which a check that passed might fail or show less.
	// The checker's own TLA+ is among a certificate's inputs.
	checkerVersion = 1
)

// Subject is what was checked.
type Subject struct {
	Kind string `json:"kind"` // "module" or "link"
	Name string `json:"name"`
	// Source is the hash that a module's plugin reports, or that of the two contracts of a link.
	Source string `json:"source"`
}

// Module is the subject for a module.
func Module(name, sourceHash string) Subject { return Subject{"module", name, sourceHash} }

// Contract is the text of a contract, by file name.
type Contract struct {
	Name  string
	Files map[string]string
}

// Equal reports whether the two are the same text.
func (c Contract) Equal(other Contract) bool {
	return c.Name == other.Name && maps.Equal(c.Files, other.Files)
}

// Link is the subject for any link between ports with these contracts.
func Link(provided, required Contract) Subject {
	return Subject{"link", provided.Name + " to " + required.Name, digest([]Contract{provided, required})}
}

// Check is one search that passed, or a module's coverage.
type Check struct {
	Model     string   `json:"model,omitempty"`
	Method    string   `json:"method"`
	Shown     []string `json:"shown,omitempty"`
	Bounds    []string `json:"bounds,omitempty"`
	Assumes   []string `json:"assumes,omitempty"`
	Nodes     int      `json:"nodes,omitempty"`
	Distinct  uint64   `json:"distinct,omitempty"`
	Generated uint64   `json:"generated,omitempty"`
	Depth     int      `json:"depth,omitempty"`
}

// Certificate says that the checks of a subject passed on these inputs.
type Certificate struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Subject
	Checker  int     `json:"checker"`
	Library  Hashes  `json:"library"`
	Inputs   Hashes  `json:"inputs"`
	Checks   []Check `json:"checks"`
	Checksum string  `json:"checksum"` // of all the rest
}

// New returns a certificate from this checker.
func New(subject Subject, inputs Hashes, checks []Check) *Certificate {
	c := &Certificate{format, version, subject, checkerVersion, library(), inputs, checks, ""}
	c.Checksum = digest(c)
	return c
}

// vouchesFor reports whether c is whole, is from this checker, and is about subject.
func (c *Certificate) vouchesFor(subject Subject) bool {
	return c != nil && len(c.Checks) > 0 && digest(c) == digest(New(subject, c.Inputs, c.Checks))
}

// Models lists the configurations among the inputs of a module's certificate.
func (c *Certificate) Models() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Inputs)), func(name string) bool { return !isModel(name) })
}

func digest[T any](content T) string {
	text, err := json.Marshal(content)
	if err != nil {
		panic(err) // it is only given text and numbers
	}
	return hashText(string(text))
}

func hashText(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
