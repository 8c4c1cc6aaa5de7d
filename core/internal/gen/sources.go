package gen

import (
	"maps"
	"path/filepath"
	"slices"
)

// sources writes the files of the module's folder that it is built from, which a record of its steps carries along.
func (g *generator) sources() string {
	files := map[string]string{}
	for _, file := range append(slices.Clone(g.Spec.Files), g.Manifest.File) {
		if filepath.Dir(file.Path) == filepath.Clean(g.Manifest.Dir()) {
			files[filepath.Base(file.Path)] = file.Text
		}
	}
	var t text
	t.line("\nvar specSources = map[string]string{")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		t.line("%q: %s,", name, quoteLines(files[name]))
	}
	return t.String() + "}\n"
}
