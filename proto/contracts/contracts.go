// Package contracts holds the contracts that ship with mpcal-link: the TLA+ modules that give
// meaning to the events on a port.
package contracts

import (
	"embed"
	"io/fs"
)

//go:embed *.tla *.cfg
var files embed.FS

// Files returns the contracts, each as Name.tla with the model of its own checks as Name.cfg.
func Files() fs.FS { return files }
