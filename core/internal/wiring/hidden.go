package wiring

import (
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

// checkNothingHidden refuses a file that a check would read in place of what is compiled and run.
func (w *wirer) checkNothingHidden() {
	refuse := func(folder, name, original string) {
		path := filepath.Join(folder, name)
		if text, err := source.Read(path); err == nil && !strings.HasPrefix(text, load.CopyNotice) {
			w.mistakes.Add(source.Pos{File: path, Line: 1, Column: 1},
				"this file would be checked in place of %s; rename or remove it", original)
		}
	}
	models := filepath.Join(w.Manifest.Dir(), "models")
	for _, module := range []string{stock.MacroModule, stock.BoundsModule} {
		refuse(w.Manifest.Dir(), module+".tla", "builtin/"+module+".tla")
	}
	refuse(models, stock.BoundsModule+".tla", "builtin/"+stock.BoundsModule+".tla")
	for _, file := range w.files() {
		refuse(models, filepath.Base(file.Path), file.Path)
	}
}
