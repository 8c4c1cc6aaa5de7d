package certificate

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mpcal-link/mpcal-link/core/internal"
	"github.com/mpcal-link/mpcal-link/core/internal/manifest"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/proto/contracts"
)

const modelsFolder = "models"

// Hashes gives the SHA-256 of each input, by name.
type Hashes map[string]string

// library hashes the TLA+ that the checker carries, a folder at a time.
var library = sync.OnceValue(func() Hashes {
	folders := map[string]map[string]string{}
	for root, files := range map[string]fs.FS{".": internal.Library, "contracts": contracts.Files()} {
		err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			folder := path.Join(root, path.Dir(name))
			if folders[folder] == nil {
				folders[folder] = map[string]string{}
			}
			text, err := fs.ReadFile(files, name)
			folders[folder][name] = string(text)
			return err
		})
		if err != nil {
			panic(err) // embedded files can be read
		}
	}
	hashes := Hashes{}
	for folder, files := range folders {
		hashes[folder] = digest(files)
	}
	return hashes
})

// ModelInput is the name among a module's inputs of one of its models' files.
func ModelInput(config string) string { return path.Join(modelsFolder, filepath.Base(config)) }

func isModel(input string) bool {
	return path.Dir(input) == modelsFolder && strings.EqualFold(path.Ext(input), ".cfg")
}

// ModuleInputs hashes all in a module's folder that a check of these models could read. That is more than it
// does read, since a new file can hide a library's module or become the root. It adds each reusable spec that they name.
func ModuleInputs(folder string, models []string) (Hashes, error) {
	names := append([]string{manifest.FileName}, models...)
	for _, within := range []string{".", modelsFolder} {
		entries, err := os.ReadDir(filepath.Join(folder, within))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := path.Join(within, entry.Name())
			kind := strings.ToLower(path.Ext(name))
			if slices.Contains([]string{".tla", ".cfg"}, kind) && !isModel(name) && !entry.IsDir() && entry.Name()[0] != '.' {
				names = append(names, name)
			}
		}
	}
	hashes, reusable := Hashes{}, stock.Reusable()
	var errs []error
	for _, name := range names {
		text, err := source.Read(filepath.Join(folder, name))
		hashes[name], errs = hashText(text), append(errs, err)
		for module, builtin := range reusable {
			if strings.Contains(text, module) {
				hashes["builtin/"+module+".tla"] = hashText(builtin)
			}
		}
	}
	return hashes, errors.Join(errs...)
}

// LinkInputs hashes the files of a link's two contracts.
func LinkInputs(provided, required Contract) Hashes {
	hashes := Hashes{}
	for side, contract := range map[string]Contract{"provided": provided, "required": required} {
		for name, text := range contract.Files {
			hashes[side+"/"+name] = hashText(text)
		}
	}
	return hashes
}
