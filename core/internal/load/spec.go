// Package load reads a specification: a TLA+ module, the modules that it uses, and any algorithm in them.
//
// It is the front end's one entry point. It runs the parser, the resolver, flow and lower in turn,
// since the definitions after an algorithm use the names that its lowering declares.
package load

import (
	"io/fs"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/lower"
	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Options say where modules are found and how algorithms are read.
//
// A standard module with built-in operators is always that one. Any other is looked for in the files
// already read, Overlays, the root file's folder, SearchPath, Libraries and the other standard modules.
type Options struct {
	SearchPath []string
	// Libraries each hold Name.tla at their top, whose path becomes builtin/Name.tla.
	// If it is nil, it and MacroModules are the stock ones.
	Libraries []fs.FS
	Overlays  map[string]string // text by module name; the root file may be one of them
	// MacroModules names modules whose mapping macros an algorithm may use as if they were its own, which
	// shadow them. One is read only when needed. Its macros' free names are resolved in it, and each of its
	// constants is the algorithm's module's constant or definition of that name, which must exist if used.
	MacroModules []string
	// Mappings overrides the mapping clauses of instances.
	Mappings []flow.Override
	// Translation takes an algorithm's meaning from the TLA+ between its translation markers.
	Translation bool
	// Parts are specifications that the root module sets side by side. Their modules and names never clash.
	Parts []Part
}

// Part is a specification whose constants, variables and definitions another sees as Name!X.
type Part struct {
	Name string
	*Spec
}

// Spec is a loaded specification.
type Spec struct {
	Name        string // of the root module
	Constants   []*tla.Constant
	Variables   []*tla.Variable
	Assumptions []*tla.Assumption // of the root module and those that it extends, as TLC checks them
	Defs        []*tla.Def        // every definition that is not Nested, of every module and instance
	// Algorithm is that of the root module or of one that it extends, or nil.
	Algorithm *lower.Algorithm
	Files     []source.File // all that were read but the standard modules, the root first
	Warnings  source.Errors
	Parts     []Part // their variables, assumptions, definitions and files are among those above

	resolver *resolve.Resolver
	scope    *resolve.Scope
	lenders  []string
}
