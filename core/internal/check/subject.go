package check

import (
	"fmt"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
)

// subject says how a target and a configuration become a model.
type subject struct {
	root    string // the file of the root module
	options load.Options
	config  *config.Config
	// contract names the invariants and properties whose breach has the verdict contract.
	contract []string
	// compiled names the archetypes whose every branch some model must reach. Nil means all of them.
	compiled []string
}

// moduleSubject is the subject for one model of a module. options holds the command line's search path.
func moduleSubject(folder string, cfg *config.Config, options load.Options) (subject, error) {
	specs, err := filepath.Glob(filepath.Join(folder, "*.tla"))
	if err != nil || len(specs) != 1 {
		return subject{}, fmt.Errorf("%s should hold one .tla file, and has %d", folder, len(specs))
	}
	return subject{root: specs[0], options: options, config: cfg}, nil
}
