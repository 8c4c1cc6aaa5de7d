package check

import (
	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/modulecheck"
)

// subject says how a target and a configuration become a model.
type subject struct {
	root    string // the file of the root module
	options load.Options
	config  *config.Config
	// contract names the invariants and properties whose breach has the verdict contract.
	contract []string
	// compiled names the archetypes whose every branch some model must reach.
	compiled []string
}

// moduleSubject is the subject for one model of a module. options holds the command line's search path.
func moduleSubject(folder string, cfg *config.Config, options load.Options) (subject, error) {
	model, err := modulecheck.New(folder, cfg, options.SearchPath)
	if err != nil {
		return subject{}, err
	}
	return subject{root: model.Root, options: model.Options, config: model.Config, contract: model.Contract, compiled: model.Compiled}, nil
}
