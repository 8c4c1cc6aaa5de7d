package plan

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core"
)

// find returns the plugin and the spec of one part of a composition. If the spec is asked, it has the description too.
func find(part string, request Request) (module Module, err error) {
	if part == "" {
		return module, fmt.Errorf("the composition %q lacks a module; join modules with one + each", request.Composition)
	}
	if _, builtin := request.Builtins[part]; builtin {
		module, err = findBuiltin(part, request)
	} else {
		module, err = findPath(part, request)
	}
	if err == nil && request.FromSpecs && module.Folder != "" {
		module.Description, err = core.Describe(module.Folder)
	}
	return module, err
}

func findBuiltin(name string, request Request) (module Module, err error) {
	module = Module{Command: request.Builtins[name], Label: name}
	if request.BuiltinFolder == nil {
		return module, nil
	}
	// A service may have nowhere to put the spec, and can still run on a certificate.
	if folder, err := request.BuiltinFolder(name); err == nil {
		module.Folder = folder
	} else if request.FromSpecs {
		return module, err
	}
	return module, nil
}

func findPath(part string, request Request) (module Module, err error) {
	path, err := filepath.Abs(part)
	if err != nil {
		return module, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		known := strings.Join(slices.Sorted(maps.Keys(request.Builtins)), ", ")
		return module, fmt.Errorf("unknown module %q: it is not a folder, a plugin or a built-in module (%s)", part, known)
	case err != nil:
		return module, err
	case info.IsDir():
		if module.Folder = specFolder(part); module.Folder == "" || !request.FromSpecs {
			module.Command, err = findInFolder(part, path)
		}
		return module, err
	case info.Mode()&0o111 == 0:
		return module, fmt.Errorf("%s is not executable; name a module's folder or its plugin", part)
	}
	module.Command = []string{path}
	// The spec beside a plugin is its own if the plugin is where build puts it. A spec that does not load is taken to be.
	if folder := specFolder(filepath.Dir(part)); folder != "" {
		if spec, err := core.Describe(folder); err != nil || spec.Name+".plugin" == filepath.Base(path) {
			module.Folder = folder
		}
	}
	return module, nil
}

// specFolder returns folder if it holds a module's manifest, and otherwise "".
func specFolder(folder string) string {
	if _, err := os.Stat(filepath.Join(folder, "module.toml")); err != nil {
		return ""
	}
	return folder
}

func findInFolder(part, path string) ([]string, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) != ".plugin" })
	switch len(entries) {
	case 0:
		return nil, fmt.Errorf("the folder %s holds no .plugin file; make one with `mpcal-link build`", part)
	case 1:
		return []string{filepath.Join(path, entries[0].Name())}, nil
	}
	return nil, fmt.Errorf("the folder %s holds both %s and %s; name the one to run", part, entries[0].Name(), entries[1].Name())
}
