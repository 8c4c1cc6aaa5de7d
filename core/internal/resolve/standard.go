package resolve

import (
	"embed"
	"path"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

//go:embed standard
var standardFiles embed.FS

// builtinRoot starts the path of a standard module. No file of the user's can be mistaken for one.
const builtinRoot = "<builtin>"

// Standard returns the text of a standard module, and whether it declares built-in operators.
func Standard(name string) (file source.File, native, ok bool) {
	text, err := standardFiles.ReadFile(path.Join("standard", name+".tla"))
	return source.File{Path: path.Join(builtinRoot, name+".tla"), Text: string(text)}, len(natives[name]) > 0, err == nil
}

// natives holds the built-in operators by module.
var natives = func() map[string]map[string]symbol {
	modules := map[string]map[string]symbol{}
	for b := range tla.Builtins() {
		if modules[b.Module()] == nil {
			modules[b.Module()] = map[string]symbol{}
		}
		modules[b.Module()][b.String()] = symbol{decl: b}
	}
	return modules
}()

var language = natives[""]

func (s *Scope) declareNatives() {
	if path.Dir(s.syntax.Start.File) == builtinRoot {
		for name, sym := range natives[s.Module()] {
			s.set(name, sym)
		}
	}
}
