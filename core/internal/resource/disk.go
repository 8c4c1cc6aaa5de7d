package resource

import (
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Disk is a module's store, for a resource that keeps something of its own there.
type Disk struct {
	*store.Store
	// MustSync has the store committed before any output leaves.
	MustSync func()
}

type counter struct{ cell store.Cell }

func (c counter) get() int64  { return c.cell.Value().Int() }
func (c counter) set(n int64) { c.cell.Set(value.Int(n)) }

func (d Disk) counter(name string) counter { return counter{d.Variable(name, value.Int(0))} }
