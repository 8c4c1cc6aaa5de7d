package load

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

// CopyNotice starts a module that translate has copied for TLC. It is read only if the original is not found.
const CopyNotice = "\\* Copied by mpcal-link translate, for TLC. Edit the original instead.\n"

const (
	libraryRoot   = "builtin/"
	libraryNotice = CopyNotice + "\\* The original is built into mpcal-link.\n"
)

// Copy returns a module's text with the notice that keeps it from hiding its original.
func Copy(file source.File) string {
	if isBuiltIn(file) {
		return libraryNotice + file.Text
	}
	return CopyNotice + strings.TrimPrefix(file.Text, CopyNotice)
}

func isBuiltIn(file source.File) bool { return strings.HasPrefix(file.Path, libraryRoot) }

// finder finds modules by name, and parses each file once.
type finder struct {
	Options
	folders []string
	modules map[string]*syntax.Module
	files   []source.File
	errs    source.Errors
	// translations holds the TLA+ of each algorithm that is instantiated, or nil until that is made.
	translations map[*syntax.Module][]syntax.Unit
}

// openRoot parses the root file. Its module is nil if it has none.
func openRoot(path string, options Options) (*finder, *syntax.Module, error) {
	if options.Libraries == nil {
		options.Libraries, options.MacroModules = stock.Libraries(), []string{stock.MacroModule}
	}
	f := &finder{
		Options: options, modules: map[string]*syntax.Module{}, translations: map[*syntax.Module][]syntax.Unit{},
		folders: append([]string{filepath.Dir(path)}, options.SearchPath...),
	}
	text, ok := options.Overlays[strings.TrimSuffix(filepath.Base(path), ".tla")]
	if !ok {
		var err error
		if text, err = source.Read(path); err != nil {
			return nil, nil, err
		}
	}
	f.files = []source.File{{Path: path, Text: text}}
	return f, f.parse(f.files[0]), nil
}

// parse notes the modules of a file, and returns the first.
func (f *finder) parse(file source.File) *syntax.Module {
	mode := syntax.FromAlgorithm
	if f.Translation {
		mode = syntax.FromTranslation
	}
	modules, errs := syntax.Parse(file, mode)
	f.errs = append(f.errs, errs...)
	if len(modules) == 0 {
		return nil
	}
	for _, m := range modules[1:] {
		if f.modules[m.Name.Name] == nil {
			f.modules[m.Name.Name] = m
		}
	}
	return modules[0]
}

// Module implements resolve.Host.
func (f *finder) Module(name syntax.Ident) *syntax.Module {
	if m, known := f.modules[name.Name]; known {
		return m
	}
	file, native, standard := resolve.Standard(name.Name)
	if !native {
		switch own, err := f.read(name.Name); {
		case err == nil:
			file = own
			f.files = append(f.files, file)
		case !errors.Is(err, fs.ErrNotExist):
			f.errs.Add(name.Start, "cannot read module %s: %v", name.Name, err)
			return nil
		case !standard:
			f.errs.Add(name.Start, "cannot find module %s: it is not a standard module, and there is no %[1]s.tla in %s",
				name.Name, strings.Join(f.folders, " or "))
			return nil
		}
	}
	m := f.parse(file)
	if m != nil && m.Name.Name != name.Name && m.Name.Name != "" {
		f.errs.Add(name.Start, "%s holds module %s, not %s", file.Path, m.Name.Name, name.Name)
	}
	f.modules[name.Name] = m
	return m
}

func (f *finder) read(module string) (source.File, error) {
	name := module + ".tla"
	if text, ok := f.Overlays[module]; ok {
		return source.File{Path: name, Text: text}, nil
	}
	var copied source.File
	for _, folder := range f.folders {
		path := filepath.Join(folder, name)
		switch text, err := source.Read(path); {
		case errors.Is(err, fs.ErrNotExist), strings.HasPrefix(text, libraryNotice):
		case strings.HasPrefix(text, CopyNotice):
			copied = source.File{Path: path, Text: text}
		default:
			return source.File{Path: path, Text: text}, err
		}
	}
	if copied.Path != "" {
		return copied, nil
	}
	for _, library := range f.Libraries {
		if text, err := fs.ReadFile(library, name); !errors.Is(err, fs.ErrNotExist) {
			return source.File{Path: libraryRoot + name, Text: string(text)}, err
		}
	}
	return source.File{}, fs.ErrNotExist
}
