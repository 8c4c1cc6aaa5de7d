// Package mpcallink carries the source that a plugin is compiled against, and that of the built-in modules,
// so that `mpcal-link build` and `mpcal-link check raft` work in any folder. The API is in the packages core and link.
package mpcallink

import (
	"embed"
	"io/fs"
)

//go:embed go.mod go.sum core internal proto
var source embed.FS

//go:embed modules/*/module.toml modules/*/*.tla modules/*/*.go modules/*/models
var modules embed.FS

// Source returns the Go module that holds core and proto, for core.BuildOptions.
func Source() fs.FS { return source }

// Modules returns the folder that holds a folder for each built-in module.
func Modules() fs.FS {
	folder, err := fs.Sub(modules, "modules")
	if err != nil {
		panic(err) // the name is a valid one
	}
	return folder
}
