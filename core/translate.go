package core

import (
	"cmp"

	"github.com/mpcal-link/mpcal-link/core/internal/translate"
)

// TranslateOptions say how Translate reads a spec, and where it writes.
type TranslateOptions struct {
	Output     string   // a .tla file; the default is the spec itself
	SearchPath []string // folders in which to look for TLA+ modules
}

// Translate writes a spec with the TLA+ of its algorithm between the translation markers and, for MPCal, the
// PlusCal too. Modules that TLC would not find beside the output are copied there. An error changes no spec.
func Translate(spec string, options TranslateOptions) (warnings []string, err error) {
	notes, err := translate.File(spec, cmp.Or(options.Output, spec), options.SearchPath)
	return warningLines(notes), err
}
