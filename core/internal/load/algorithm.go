package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/render"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Source is a file's algorithm, ready to be written out.
type Source struct {
	*render.Input
	Module *syntax.Module
	Syntax *syntax.Algorithm
	File   source.File
	Uses   []source.File // the other files that were read, but for the standard modules and those that only lend macros
}

// Algorithm loads the algorithm in a file's first module, which must have one, and a process in it.
// A module that uses a built-in one, which TLC lacks, may have none: Input and Syntax are then nil.
func Algorithm(path string, options Options) (*Source, error) {
	files, root, _, err := whole(path, options)
	if err != nil {
		return nil, err
	}
	uses := slices.DeleteFunc(slices.Clone(files.files[1:]), func(file source.File) bool {
		return slices.Contains(files.MacroModules, strings.TrimSuffix(filepath.Base(file.Path), ".tla"))
	})
	a := algorithmOf(root)
	if a == nil && slices.ContainsFunc(uses, isBuiltIn) {
		return &Source{Module: root, File: files.files[0], Uses: uses}, nil
	}
	if a == nil {
		return nil, source.Errorf(root.Start, "module %s has no algorithm: no comment in it holds --mpcal or --algorithm", root.Name.Name)
	}
	if a.Main == nil && len(a.Processes) == 0 {
		return nil, source.Errorf(a.Start, "this algorithm has no process, so there is nothing to translate")
	}
	return &Source{files.alone(root), root, a, files.files[0], uses}, files.errs.Err()
}

func algorithmOf(m *syntax.Module) *syntax.Algorithm {
	for _, u := range m.Units {
		if a, ok := u.(*syntax.Algorithm); ok {
			return a
		}
	}
	return nil
}

// alone resolves m as a root, as far as its algorithm. It returns nil after a mistake.
func (f *finder) alone(m *syntax.Module) *render.Input {
	a, head := algorithmOf(m), *m
	end := slices.Index(m.Units, syntax.Unit(a)) + 1
	head.Units = m.Units[:end]
	spec := f.specify(&head, nil)
	if len(f.errs) > 0 {
		return nil
	}
	in := &render.Input{Algorithm: spec.Algorithm, Spellings: spec.scope.Spellings()}
	in.DeclaresDefault = !spec.scope.GivesWay(in.Program.Default.Name)
	for _, u := range m.Units[end:] {
		in.Later = append(in.Later, syntax.Declared(u)...)
	}
	in.DeclaresDefault = in.DeclaresDefault || slices.Contains(in.Later, in.Program.Default.Name)
	for _, u := range a.Defines {
		switch u := u.(type) {
		case *syntax.Definition:
			in.Defines = append(in.Defines, render.Define{Def: spec.Lookup(u.Name.Name).(*tla.Def)})
		case *syntax.Instance:
			in.Defines = append(in.Defines, render.Define{Instance: render.Unit{Span: u.Span, Text: f.quote(u.Span)}})
		}
	}
	return in
}

// quote returns text that was read, in its own columns.
func (f *finder) quote(span source.Span) string {
	i := slices.IndexFunc(f.files, func(file source.File) bool { return file.Path == span.Start.File })
	return strings.Repeat(" ", span.Start.Column-1) + f.files[i].Quote(span)
}
