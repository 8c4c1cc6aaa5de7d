package resource

import (
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Generation reads as a number that rises each time its node is replaced.
type Generation struct {
	readOnly
	Number int64
}

func (g Generation) Read(*machine.Step, Index) (value.Value, bool) { return value.Int(g.Number), true }
