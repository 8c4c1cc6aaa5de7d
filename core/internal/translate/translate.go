// Package translate writes an algorithm's translation into its file, for TLC and the other TLA+ tools.
package translate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/render"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

// File writes the spec at path, with its generated regions made anew, to output, which may be path.
// Beside it go copies of the modules that TLC would not find there. After an error no spec has changed.
func File(path, output string, searchPath []string) (warnings source.Errors, err error) {
	spec, err := load.Algorithm(path, load.Options{SearchPath: searchPath})
	if err != nil {
		return nil, err
	}
	name, isTLA := strings.CutSuffix(filepath.Base(output), ".tla")
	edits, warnings := regions(spec)
	if !sameFile(path, output) {
		if !isTLA || !syntax.IsName(name) {
			return nil, fmt.Errorf("%s: TLC needs a file that is named after its module, such as %s.tla", output, spec.Module.Name.Name)
		}
		if err := spare(spec, name, output); err != nil {
			return nil, err
		}
		edits = append(edits, edit{spec.Module.Name.Span, name})
	}
	if err := verify(path, splice(spec.File.Text, edits), searchPath); err != nil {
		return nil, err
	}
	saved, err := asSaved(spec.File)
	if err != nil {
		return nil, err
	}
	more, err := copyModules(spec, filepath.Dir(output))
	if err != nil {
		return nil, err
	}
	if len(edits) == 0 {
		return more, nil
	}
	return append(warnings, more...), replace(output, splice(saved, edits))
}

// regions returns the edits that put the generated text in its places.
func regions(spec *load.Source) (edits []edit, warnings source.Errors) {
	if spec.Syntax == nil {
		return nil, nil
	}
	a, tla := spec.Syntax, render.Join(render.TLA(spec.Input))
	if a.FairTranslation && !strings.Contains(tla, "F_vars") {
		warnings.Add(a.Translation.Start, "the old translation had fairness, and the algorithm has none")
	}
	var appended string // directly after the algorithm's comment
	if a.MPCal {
		text, problem := render.PlusCal(spec.Input)
		if problem != nil {
			warnings.Add(problem.Pos, "only TLA+ was written: %s", problem.Message)
		}
		text = "\\* BEGIN PLUSCAL TRANSLATION\n" + text + "\n\\* END PLUSCAL TRANSLATION"
		if a.Generated != (source.Span{}) {
			edits = append(edits, edit{a.Generated, text})
		} else {
			appended = "\n\n(*\n" + text + "\n*)"
		}
	}
	text := "\\* BEGIN TRANSLATION\n" + tla + "\n\\* END TRANSLATION"
	if a.Translation != (source.Span{}) {
		edits = append(edits, edit{a.Translation, text})
	} else {
		appended += "\n\n" + text + "\n"
	}
	if appended != "" {
		edits = append(edits, edit{source.Span{Start: a.Comment.End, End: a.Comment.End}, appended})
	}
	return edits, warnings
}

// verify reads the new text both ways before anything is written.
func verify(path, text string, searchPath []string) error {
	overlays := map[string]string{strings.TrimSuffix(filepath.Base(path), ".tla"): text}
	for _, fromTLA := range []bool{false, true} {
		options := load.Options{SearchPath: searchPath, Overlays: overlays, Translation: fromTLA}
		if _, err := load.File(path, options); err != nil {
			return fmt.Errorf("%s: nothing was written, since with its translation in place it would have these mistakes:\n%w", path, err)
		}
	}
	return nil
}

// spare refuses an output that would replace or hide a module that the spec uses.
func spare(spec *load.Source, name, output string) error {
	for _, file := range spec.Uses {
		if filepath.Base(file.Path) == name+".tla" {
			return fmt.Errorf("%s: %s uses a module %s, so the output needs another name", output, spec.File.Path, name)
		}
	}
	return nil
}

// copyModules brings the modules that the spec uses into folder. It replaces only its own earlier copies.
func copyModules(spec *load.Source, folder string) (warnings source.Errors, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	for _, file := range spec.Uses {
		target := filepath.Join(folder, filepath.Base(file.Path))
		text := load.Copy(file)
		switch old, err := source.Read(target); {
		case old == text || old == file.Text:
		case errors.Is(err, fs.ErrNotExist) || strings.HasPrefix(old, load.CopyNotice):
			if err := replace(target, text); err != nil {
				return nil, err
			}
		case err != nil:
			return nil, err
		default:
			warnings.Add(source.Pos{File: target, Line: 1, Column: 1}, "TLC will read this, and it differs from %s", file.Path)
		}
	}
	return warnings, nil
}
