package flow

// A step runs from one label to the next, so a label must stand wherever control can arrive from
// elsewhere: at the start, at a loop, and after whatever jumps or holds a label. MPCal asks no more.
// PlusCal also wants one between two assignments to a variable, and its translator can add them itself.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// checkLabels reports labels that are reserved, repeated or inside a with.
func (u *unit) checkLabels(body []*stmt) {
	seen := names{}
	each(body, func(s *stmt) {
		if s.label != nil {
			if seen.add(u, "label", s.label.Ident); s.label.Name == Done.Label || s.label.Name == Error.Label {
				u.Errorf(s.label.Start, "%s is reserved, and cannot be declared as a label", s.label.Name)
			}
		}
		if s.Kind == syntax.With {
			for _, inner := range labelled(s.blocks[0]) {
				u.Errorf(inner.label.Start, "a with cannot hold a label")
			}
		}
	})
}

func labelled(blocks ...[]*stmt) (found []*stmt) {
	for _, block := range blocks {
		each(block, func(s *stmt) {
			if s.label != nil {
				found = append(found, s)
			}
		})
	}
	return found
}

const (
	atStart = "the first statement of a body"
	atLoop  = "a while"
)

// requireLabels applies MPCal's rules to a statement list.
func (u *unit) requireLabels(body []*stmt, first bool) {
	for i, s := range body {
		reason := ""
		switch {
		case s.Kind == syntax.While:
			reason = atLoop
		case i == 0 && first:
			reason = atStart
		case i > 0:
			reason = demand(body[i-1], s)
		}
		if reason != "" && s.label == nil {
			u.Errorf(s.start, "%s needs a label", reason)
		}
		for _, block := range s.blocks {
			u.requireLabels(block, false)
		}
	}
}

// demand describes next if it needs a label for following s, and is otherwise "".
func demand(s, next *stmt) string {
	switch s.Kind {
	case syntax.Goto:
		return "the statement after a goto"
	case syntax.Return:
		return "the statement after a return"
	case syntax.Call:
		if !isJump(next) {
			return "the statement after a call"
		}
	case syntax.If, syntax.Either:
		if len(labelled(s.blocks...)) > 0 {
			return "the statement after an if or either that holds a label"
		}
	}
	for _, block := range s.blocks {
		if len(block) > 0 {
			if reason := demand(block[len(block)-1], next); reason != "" {
				return reason
			}
		}
	}
	return ""
}

func isJump(s *stmt) bool {
	return s.label == nil && (s.Kind == syntax.Goto || s.Kind == syntax.Return)
}

// labeller applies PlusCal's rules, adding each missing label where the translator would.
type labeller struct {
	*unit
	insert    bool // or else a missing label is a mistake
	root      string
	count     int
	taken     map[string]bool
	added     map[*stmt]bool
	procedure *syntax.Body // being labelled, or nil
}

type varSet map[string]bool

func (v varSet) meets(other varSet) string {
	for _, name := range slices.Sorted(maps.Keys(other)) {
		if v[name] {
			return name
		}
	}
	return ""
}

func (l *labeller) label(body []*stmt, procedure *syntax.Body) {
	l.procedure, l.added = procedure, map[*stmt]bool{}
	l.sequence(body, atStart, false, varSet{})
	each(body, func(s *stmt) {
		for l.added[s] && (s.label.Name == "" || l.taken[s.label.Name]) {
			l.count++
			s.label.Name = fmt.Sprint(l.root, l.count)
		}
	})
}

func (l *labeller) require(s *stmt, reason string, inWith bool) {
	switch {
	case s.label != nil:
		return
	case inWith:
		l.Errorf(s.start, "%s needs a label, which a with cannot hold", reason)
	case !l.insert:
		l.Errorf(s.start, "%s needs a label; to have labels added, put (* PlusCal options (-label) *) in the file", reason)
	}
	s.label = &syntax.Label{Ident: syntax.Ident{Span: source.Span{Start: s.start, End: s.start}}}
	l.added[s] = true
}

// sequence labels body, whose first statement needs a label if due describes it. It keeps in assigned the
// variables assigned since the last label, and reports whether body has a label or ends in a jump.
func (l *labeller) sequence(body []*stmt, due string, inWith bool, assigned varSet) bool {
	holdsLabel := false
	for i, s := range body {
		if i > 0 && body[i-1].Kind == syntax.Call && isJump(s) {
			continue
		}
		if s.Kind == syntax.While {
			due = atLoop
		}
		if due != "" {
			l.require(s, due, inWith)
		}
		if s.label != nil {
			clear(assigned)
		}
		own := l.assigns(body[i:])
		due = l.nested(s, inWith, assigned, own)
		if again := assigned.meets(own); again != "" {
			l.require(s, fmt.Sprintf("a second assignment to %s in one step", again), inWith)
			clear(assigned)
		}
		maps.Copy(assigned, own)
		holdsLabel = holdsLabel || s.label != nil
	}
	return holdsLabel || due != ""
}

// nested labels the blocks of s, and describes the next statement if that needs a label.
// What a with assigns goes to own, since a label for it must stand before the whole with.
func (l *labeller) nested(s *stmt, inWith bool, assigned, own varSet) string {
	breaks := false
	switch s.Kind {
	case syntax.Goto, syntax.Return, syntax.Call:
		return "the statement after a goto, a return or a call"
	case syntax.While:
		l.sequence(s.blocks[0], "", inWith, varSet{})
	case syntax.With:
		if inWith {
			own = assigned
		}
		breaks = l.sequence(s.blocks[0], "", true, own)
	case syntax.If, syntax.Either:
		before := maps.Clone(assigned)
		clear(assigned)
		for _, block := range s.blocks {
			arm := maps.Clone(before)
			breaks = l.sequence(block, "", inWith, arm) || breaks
			maps.Copy(assigned, arm)
		}
	}
	if breaks {
		return "the statement after one that holds a label or a jump"
	}
	return ""
}

// assigns returns the variables that the first of the statements assigns by itself.
func (l *labeller) assigns(rest []*stmt) varSet {
	s, set := rest[0], varSet{}
	for _, target := range s.Targets {
		set[assignedName(target.Name.Name, s.frame)] = true
	}
	returns := s.Kind == syntax.Return || s.Kind == syntax.Call && len(rest) > 1 && isJump(rest[1]) && rest[1].Kind == syntax.Return
	if l.procedure != nil && (returns || s.Kind == syntax.Call && s.Name.Name == l.procedure.Name.Name) {
		for _, p := range l.procedure.Params {
			set[p.Name] = true
		}
		for _, v := range l.procedure.Locals {
			set[v.Name] = true
		}
	}
	return set
}

// assignedName follows a macro's parameter to the variable that was passed for it.
func assignedName(name string, f *frame) string {
	for ; f != nil; f = f.caller {
		arg := f.argument(name)
		for form, ok := arg.(*syntax.Form); ok && form.Op == tla.Index; form, ok = arg.(*syntax.Form) {
			arg = form.Args[0]
		}
		if id, ok := syntax.Bare(arg); ok {
			name = id.Name
		}
	}
	return name
}

// loopsForever reports whether body is just `while (TRUE)`.
func loopsForever(body []*stmt) bool {
	return len(body) == 1 && body[0].Kind == syntax.While && isTrue(body[0].Value)
}

func isTrue(e syntax.Expr) bool {
	if paren, ok := e.(*syntax.Paren); ok {
		e = paren.Inner
	}
	b, ok := e.(*tla.Bool)
	return ok && b.Value
}
