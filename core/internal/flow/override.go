package flow

import "github.com/mpcal-link/mpcal-link/core/internal/source"

// Override forces the mapping macro of one ref parameter, whatever the instance says.
type Override struct {
	Pos                 source.Pos // blamed if one of the names is unknown
	Instance, Parameter string     // as written
	Macro               string     // from a macro module even if the algorithm shadows it; "" for no mapping
}
