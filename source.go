// Package mpcallink carries the source that a plugin is compiled against, so that `mpcal-link build`
// works in any folder. The API is in the packages core and link.
package mpcallink

import (
	"embed"
	"io/fs"
)

//go:embed go.mod go.sum core proto
var source embed.FS

// Source returns the Go module that holds core and proto, for core.BuildOptions.
func Source() fs.FS { return source }
