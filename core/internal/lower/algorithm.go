// Package lower turns an algorithm's steps into TLA+ definitions with the names that the PlusCal
// translator gives them: Init, Next, Spec, vars, ProcSet, and one action for each label and process.
//
// A label's action is `pc[self] = "L" /\ step`, where step is a tla.Step that keeps the statements as
// they were written, with mapping macros inlined. So its size is that of the source, and every
// statement keeps its position.
package lower

import (
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Algorithm is a lowered program.
type Algorithm struct {
	Program   *flow.Program
	Variables []*tla.Variable // in the order of vars
	Defs      []*tla.Def      // each after those that it uses
	Actions   []*Action
	Branches  []*tla.Branch // each distinct branch once
}

// Action is the definition made for one label.
type Action struct {
	Def       *tla.Def // its one parameter, if it has any, is self
	Step      *flow.Step
	Process   *flow.Process   // nil in a procedure
	Procedure *flow.Procedure // nil in a process
}
