package flow

import (
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

// settings is what a PlusCal options comment says.
type settings struct {
	Options
	fairness  Fairness // of a process that does not give its own
	addLabels bool
	labelRoot string
}

func (u *unit) readOptions() settings {
	s := settings{labelRoot: "Lbl_"}
	s.FairNext = u.algorithm.Fair
	chosen, termination := u.algorithm.Fair, false
	for words := u.algorithm.Options; len(words) > 0; words = words[1:] {
		switch word := words[0]; strings.ToLower(word.Name) {
		case "wf":
			s.fairness, chosen = Weak, true
		case "sf":
			s.fairness, chosen = Strong, true
		case "wfnext":
			s.FairNext, chosen = true, true
		case "nof":
			chosen = true
		case "termination":
			termination = true
		case "label", "reportlabels":
			s.addLabels = true
		case "nodonedisjunct", "nodonedisj":
			s.NoDoneDisjunct = true
		case "labelroot", "linewidth", "version":
			if words = words[1:]; len(words) == 0 {
				u.Errorf(word.Start, "the PlusCal option %s needs a value", word.Name)
				return s
			}
			if strings.EqualFold(word.Name, "labelRoot") {
				s.labelRoot = words[0].Name
			}
		case "nocfg", "debug", "unixeol":
		default:
			u.Errorf(word.Start, "the PlusCal option %s is not supported", word.Name)
		}
	}
	if termination && !chosen {
		s.fairness = Weak
	}
	return s
}

// labelPlusCal checks or adds the labels of every body, and decides whether pc is needed.
func (b *builder) labelPlusCal() {
	l := &labeller{unit: b.unit, root: b.settings.labelRoot, taken: map[string]bool{}}
	needsPC := len(b.algorithm.Procedures) > 0
	leavesLoop := false
	for _, code := range b.code {
		each(code, func(s *stmt) {
			if s.label != nil {
				l.taken[s.label.Name] = true
				needsPC = needsPC || s.label.Plus || s.label.Minus
			}
			needsPC = needsPC || s.Kind == syntax.Goto
			leavesLoop = leavesLoop || s.Kind == syntax.Goto && s.Name.Name == Done.Label
		})
	}
	l.insert = b.settings.addLabels || b.algorithm.Main != nil && len(l.taken) == 0
	for _, p := range b.algorithm.Procedures {
		l.label(b.code[p], p)
	}
	for _, p := range b.processes {
		code := b.code[&p.Body]
		l.label(code, nil)
		b.program.Endless = b.program.Endless || loopsForever(code) && !leavesLoop
		needsPC = needsPC || !loopsForever(code) || len(labelled(code)) > 1
	}
	if !needsPC {
		b.program.PC = nil
	}
}
