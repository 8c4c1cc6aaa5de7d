// Package scaffold writes the folder of a new module.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	mpcallink "github.com/mpcal-link/mpcal-link"
)

//go:embed all:templates
var templates embed.FS

// Module says what to write.
type Module struct {
	Folder   string
	Name     string
	Provides bool
}

var validName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// NameOf returns the name that a module in folder gets if it is given none.
func NameOf(folder string) (string, error) {
	absolute, err := filepath.Abs(folder)
	return strings.NewReplacer("-", "_", " ", "_", ".", "_").Replace(strings.ToLower(filepath.Base(absolute))), err
}

// Write fills a folder that is new or empty, and returns the paths of the files.
func (m Module) Write() (written []string, err error) {
	if !validName.MatchString(m.Name) {
		return nil, fmt.Errorf("%q cannot name a module: choose up to 40 of a-z, 0-9 and _, starting with a letter, with --name", m.Name)
	}
	if strings.Contains(m.Folder, "+") {
		return nil, fmt.Errorf("%s has a +, which joins the modules of a composition; choose another folder", m.Folder)
	}
	entries, err := os.ReadDir(m.Folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot make a module in %s: %w", m.Folder, err)
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != ".git" }) {
		return nil, fmt.Errorf("%s is not empty; choose a new folder", m.Folder)
	}
	spec, kind := specName(m.Name), "consumer"
	if m.Provides {
		kind = "provider"
	}
	fill := strings.NewReplacer("{{name}}", m.Name, "{{Spec}}", spec)
	for _, root := range []string{"templates/" + kind, "templates/common"} {
		err := fs.WalkDir(templates, root, func(template string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := templates.ReadFile(template)
			if err != nil {
				return err
			}
			name := strings.Replace(strings.TrimSuffix(template[len(root):], ".tmpl"), "Spec.tla", spec+".tla", 1)
			written = append(written, filepath.Join(m.Folder, name))
			return create(filepath.Join(m.Folder, name), fill.Replace(string(text)))
		})
		if err != nil {
			return nil, err
		}
	}
	return written, nil
}

func create(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if strings.HasPrefix(text, "#!") {
		mode = 0o777
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// specName turns bank_ledger into BankLedger, and keeps clear of the TLA+ modules that a check brings along.
func specName(name string) (spec string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		spec += strings.ToUpper(word[:1]) + word[1:]
	}
	// A name in capitals, from a_s_s_u_m_e, could be a keyword.
	taken := spec == "Models" || len(spec) > 1 && spec == strings.ToUpper(spec)
	_ = fs.WalkDir(mpcallink.Source(), ".", func(file string, entry fs.DirEntry, _ error) error { // embedded files can be read
		if entry.Name() == "testdata" {
			return fs.SkipDir
		}
		taken = taken || strings.EqualFold(strings.TrimSuffix(path.Base(file), ".tmpl"), spec+".tla")
		return nil
	})
	if taken {
		return spec + "Spec"
	}
	return spec
}
