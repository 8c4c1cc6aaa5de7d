package load

import (
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// File loads the first module in a file. Mistakes in the text come back as source.Errors.
func File(path string, options Options) (*Spec, error) {
	_, _, spec, err := whole(path, options)
	return spec, err
}

func whole(path string, options Options) (*finder, *syntax.Module, *Spec, error) {
	files, root, err := openRoot(path, options)
	if err != nil {
		return nil, nil, nil, err
	}
	var spec *Spec
	if root != nil {
		spec = files.specify(root, options.Mappings)
	}
	if err := files.errs.Err(); err != nil {
		return nil, nil, nil, err
	}
	return files, root, spec, nil
}

// specify resolves the specification whose root is m.
func (f *finder) specify(m *syntax.Module, overrides []flow.Override) *Spec {
	spec := &Spec{Name: m.Name.Name, lenders: f.MacroModules}
	r := &resolve.Resolver{Host: &host{f, spec, overrides}, Parts: map[string]*resolve.Scope{}}
	for _, part := range f.Parts {
		r.Parts[part.Name] = part.scope
	}
	spec.resolver = r
	spec.scope, spec.Assumptions = r.Root(m)
	spec.Constants, spec.Variables, spec.Defs, spec.Files = r.Constants, r.Variables, r.Defs, f.files
	spec.Warnings, _ = r.Warnings.Err().(source.Errors) //nolint:errorlint // Err wraps nothing
	f.errs, r.Errors = append(f.errs, r.Errors...), nil
	spec.Parts = f.Parts
	for _, part := range f.Parts {
		spec.Variables, spec.Assumptions = append(spec.Variables, part.Variables...), append(spec.Assumptions, part.Assumptions...)
		spec.Defs, spec.Files = append(spec.Defs, part.Defs...), append(spec.Files, part.Files...)
	}
	return spec
}

// Lookup returns what a name, such as Op or I!Op, means at the end of the root module, or nil. Failing that it looks
// in the modules that lent macros, so that a configuration can set their bounds.
func (s *Spec) Lookup(name string) tla.Decl {
	found := s.scope.Lookup(name)
	for _, module := range s.lenders {
		if defs := s.LookupIn(module, name); found == nil && len(defs) == 1 {
			found = defs[0]
		}
	}
	return found
}

// LookupIn returns what a name means in a module, once for each distinct instance of that module.
func (s *Spec) LookupIn(module, name string) []tla.Decl { return s.resolver.LookupIn(module, name) }

// Names lists the names that Lookup knows.
func (s *Spec) Names() []string { return s.scope.Names() }

// Expr resolves text, which starts at pos, as if it stood at the end of the root module within bound.
func (s *Spec) Expr(text string, pos source.Pos, bound ...*tla.Bound) (tla.Expr, error) {
	parsed, errs := syntax.ParseExpr(text, pos)
	if len(errs) > 0 {
		return nil, errs.Err()
	}
	e := s.scope.Binding(bound...).Expr(parsed)
	if errs, s.resolver.Errors = s.resolver.Errors, nil; len(errs) > 0 {
		return nil, errs.Err()
	}
	return e, nil
}
