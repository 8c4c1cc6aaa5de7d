package contract

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

// Load reads the contract with a name, from dir or else from those that ship. Mistakes in the name are blamed on pos.
func Load(dir, name string, pos source.Pos) (*Contract, error) {
	path := filepath.Join(dir, name+".tla")
	if _, err := os.Stat(path); err != nil {
		if _, found := stock.ContractFile(name + ".tla"); !found {
			return nil, source.Errorf(pos, "unknown contract %s: there is no %s, and the built-in ones are %v",
				name, path, stock.Contracts())
		}
		return FromFiles(name, nil)
	}
	spec, err := load.File(path, load.Options{Libraries: stock.Libraries()})
	if err != nil {
		return nil, err
	}
	model := source.File{Path: filepath.Join(dir, name+".cfg")}
	if model.Text, err = source.Read(model.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return read(name, spec, model)
}

// FromFiles reads a contract from the Files that a plugin carries. With none, it is the built-in one of that name.
func FromFiles(name string, files map[string]string) (*Contract, error) {
	if len(files) == 0 {
		text, found := stock.ContractFile(name + ".tla")
		if !found {
			return nil, fmt.Errorf("unknown contract %s: the built-in ones are %v", name, stock.Contracts())
		}
		model, _ := stock.ContractFile(name + ".cfg")
		files = map[string]string{name + ".tla": text, name + ".cfg": model}
	}
	return Elsewhere("", name, files)
}

// Elsewhere loads a contract's files as if they were in the folder dir, which its positions then name.
func Elsewhere(dir, name string, files map[string]string) (*Contract, error) {
	if files[name+".tla"] == "" {
		return nil, fmt.Errorf("the text of the contract %s lacks %[1]s.tla", name)
	}
	path := filepath.Join(dir, name)
	spec, err := load.File(path+".tla", load.Options{Libraries: stock.Libraries(), Overlays: Modules(files)})
	if err != nil {
		return nil, err
	}
	return read(name, spec, source.File{Path: path + ".cfg", Text: files[name+".cfg"]})
}

// Modules picks the TLA+ modules out of a contract's files, by module name.
func Modules(files map[string]string) map[string]string {
	modules := map[string]string{}
	for file, text := range files {
		if module, ok := strings.CutSuffix(file, ".tla"); ok {
			modules[module] = text
		}
	}
	return modules
}
