// Package rtv1 is what generated code calls, and is for nothing else. Code that `mpcal-link build`
// wrote against it keeps compiling; a new shape of generated code gets a new package.
package rtv1

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/internal/driver"
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

// The parts of a compiled module.
type (
	Program   = driver.Program
	Binding   = driver.Binding
	Front     = driver.Front
	Cluster   = driver.Cluster
	Placement = driver.Placement
	Node      = driver.Node
	Backup    = driver.Backup
	Contract  = resource.Contract
	Event     = resource.Event
	Argument  = resource.Argument
	Code      = machine.Code
	Local     = machine.Local
	Step      = machine.Step
	Label     = machine.Label
)

// What a step returns other than the next label.
const (
	Blocked = machine.Blocked
	Done    = machine.Done
	Stuck   = machine.Stuck
)

// NewModule makes the one value that a module's package exports.
func NewModule(p Program) core.Module { return plug.Wrap(p.Module()) }

// Frontend fits a hand-written front end to a Binding.
func Frontend(serve func(context.Context, *core.Clients) error) func(context.Context, *driver.Handle) error {
	return func(ctx context.Context, clients *driver.Handle) error { return serve(ctx, (*core.Clients)(clients)) }
}

// Device is a parameter that is bound to any resource but a variable, a log or a map.
type Device struct{ inner resource.Resource }

// BindDevice returns the device with a name in Program.Bindings.
func BindDevice(node *Node, name string) Device { return Device{driver.BindDevice(node, name)} }

func index(indices []Value) (at resource.Index) {
	copy(at[:], indices)
	return at
}

// Read performs a mapped read, or reports that the step is blocked.
func (d Device) Read(s *Step, at ...Value) (Value, bool) { return d.inner.Read(s, index(at)) }

// Write performs a mapped write, or reports that the step is blocked.
func (d Device) Write(s *Step, v Value, at ...Value) bool { return d.inner.Write(s, index(at), v) }

// Variable is a parameter that is bound to a variable, a log or a map, and so never blocks.
type Variable struct{ inner resource.Resource }

// BindVariable returns the variable with a name in Program.Bindings.
func BindVariable(node *Node, name string, initial Value) Variable {
	return Variable{driver.BindVariable(node, name, initial)}
}

// Get reads the variable.
func (v Variable) Get(s *Step, at ...Value) Value {
	contents, _ := v.inner.Read(s, index(at))
	return contents
}

// Set writes the variable.
func (v Variable) Set(s *Step, contents Value, at ...Value) { v.inner.Write(s, index(at), contents) }
