package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

var escaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", `\n`, "\t", `\t`, "\r", `\r`, "\f", `\f`)

func quoted(s string) block { return word(`"` + escaper.Replace(s) + `"`) }

func (p *printer) expr(e tla.Expr) block {
	switch e := e.(type) {
	case *tla.Bool:
		return word(strings.ToUpper(strconv.FormatBool(e.Value)))
	case *tla.Int:
		return word(strconv.FormatInt(e.Value, 10))
	case *tla.String:
		return quoted(e.Value)
	case *tla.Current:
		if p.primed[e.Var] {
			return word(p.name(e.Var) + "'")
		}
		return word(p.name(e.Var))
	case *tla.Apply:
		return p.apply(e)
	case *tla.Operator:
		return p.operator(e)
	case *tla.Binder:
		return p.binder(e)
	case *tla.Record:
		separator := map[bool]string{false: " |-> ", true: " : "}[e.Set]
		return commas(each(e.Fields, func(f tla.Field) block { return p.expr(f.Value).within(f.Name+separator, "") })).within("[", "]")
	case *tla.Except:
		updates := commas(each(e.Updates, func(u tla.Update) block { return p.update("!", u, "=") }))
		return hang(p.operand(e.Base).within("", " EXCEPT"), updates).within("[", "]")
	case *tla.Case:
		return p.cases(e)
	case *tla.Let:
		if len(e.Defs) == 0 {
			return p.expr(e.Body)
		}
		defer p.scope()()
		for _, def := range e.Defs {
			p.bind(def)
		}
		return fill(above(p.definitions(e.Defs)...).within("LET ", ""), p.expr(e.Body).within("IN ", ""))
	}
	return conjunction(p.action(e.(*tla.Step)))
}

func (p *printer) exprs(list []tla.Expr) block { return commas(each(list, p.expr)) }

// Beyond the precedences of operators.
const (
	open   = 0 // it takes in all that follows it
	closed = 16
)

// precedence returns the range of e's outermost operator.
func (p *printer) precedence(e tla.Expr) (low, high int) {
	switch e := e.(type) {
	case *tla.Case, *tla.Let, *tla.Step:
		return open, open
	case *tla.Binder:
		if _, quantifier := quantifiers[e.Kind]; quantifier {
			return open, open
		}
	case *tla.Apply:
		if e.Op == tla.IfThenElse || e.Op == tla.And || e.Op == tla.Or {
			return open, open
		}
		switch fixity, low, high := syntax.FixityOf(p.name(e.Op)); fixity {
		case syntax.Prefix:
			return min(low, 8), high // versions of SANY differ on SUBSET, UNION and DOMAIN
		case syntax.Infix, syntax.Postfix:
			return low, high
		}
	}
	return closed, closed
}

// tighter writes e as the operand of an operator whose precedence goes up to high.
func (p *printer) tighter(high int, e tla.Expr) block {
	if low, _ := p.precedence(e); low <= high {
		return p.expr(e).within("(", ")")
	}
	return p.expr(e)
}

// operand writes e so that it ends where a keyword or a bracket's punctuation follows.
func (p *printer) operand(e tla.Expr) block { return p.tighter(open, e) }

func (p *printer) atom(e tla.Expr) block { return p.tighter(closed-1, e) }

// element writes the operand of \in where that binds a name.
func (p *printer) element(e tla.Expr) block { return p.tighter(5, e) }

func (p *printer) apply(e *tla.Apply) block {
	if b, ok := e.Op.(tla.Builtin); ok {
		if form := p.form(b, e.Args); form != nil {
			return form
		}
	}
	name := p.name(e.Op)
	switch fixity, _, high := syntax.FixityOf(name); {
	case len(e.Args) == 0:
		return word(name)
	case fixity == syntax.Infix:
		return p.infix(name, high, e)
	case fixity == syntax.Postfix:
		return p.atom(e.Args[0]).within("", name)
	case fixity == syntax.Prefix:
		if name = strings.TrimSuffix(name, "."); len(name) > len("[]") {
			name += " "
		}
		return p.atom(e.Args[0]).within(name, "")
	}
	return p.exprs(e.Args).within(name+"(", ")")
}

func (p *printer) infix(name string, high int, e *tla.Apply) block {
	text := p.tighter(high, e.Args[0])
	for _, arg := range e.Args[1:] {
		if right := p.tighter(high, arg).within(name+" ", ""); len(text) == 1 && len(text[0]) <= width/4 {
			text = beside(text, word(" "), right)
		} else {
			text = fill(text, right)
		}
	}
	return text
}

// form writes the syntax that is not an operator's, or returns nil.
func (p *printer) form(op tla.Builtin, args []tla.Expr) block {
	switch op {
	case tla.And, tla.Or:
		return p.junction(op, args)
	case tla.IfThenElse:
		return conditional(p.expr(args[0]), p.expr(args[1]), p.expr(args[2]))
	case tla.SetOf:
		return p.exprs(args).within("{", "}")
	case tla.Tuple:
		return p.exprs(args).within("<<", ">>")
	case tla.Index:
		return beside(p.atom(args[0]), p.selector(args[1]))
	case tla.FunctionSet:
		return fill(p.operand(args[0]), p.expr(args[1]).within("-> ", "")).within("[", "]")
	case tla.BoxAction:
		return beside(p.element(args[0]).within("[", "]_"), p.subscript(args[1]))
	case tla.AngleAction:
		return beside(p.expr(args[0]).within("<<", ">>_"), p.subscript(args[1]))
	case tla.WeakFair, tla.StrongFair:
		return beside(word(op.String()), p.subscript(args[1]), p.expr(args[0]).within("(", ")"))
	}
	return nil
}

func conditional(cond, then, otherwise block) block {
	parts := []block{cond.within("IF ", ""), then.within("THEN ", ""), otherwise.within("ELSE ", "")}
	if line := fill(parts...); len(line) == 1 {
		return line
	}
	return above(parts[0], parts[1].indented(), parts[2].indented())
}

func (p *printer) junction(op tla.Builtin, args []tla.Expr) block {
	if step, ok := args[len(args)-1].(*tla.Step); ok && op == tla.And {
		return conjunction(append(each(args[:len(args)-1], p.expr), p.action(step)...))
	}
	items := each(args, p.expr)
	var line block
	for i, item := range items {
		if low, _ := p.precedence(args[i]); low <= 3 {
			item = item.within("(", ")")
		}
		if i > 0 {
			item = item.within(op.String()+" ", "")
		}
		line = append(line, item...)
	}
	if text := strings.Join(line, " "); len(line) == len(items) && len(text) <= width {
		return word(text)
	}
	return bullets(op.String(), items)
}

func (p *printer) subscript(e tla.Expr) block {
	if name, ok := e.(*tla.Apply); ok && (len(name.Args) == 0 || name.Op == tla.Tuple) {
		return p.expr(e)
	}
	return p.expr(e).within("(", ")")
}

func (p *printer) selector(index tla.Expr) block {
	if field, ok := index.(*tla.String); ok && syntax.IsName(field.Value) && !slices.Contains(plusCalWords, field.Value) {
		return word("." + field.Value)
	}
	return p.expr(index).within("[", "]")
}

// update writes a clause of an EXCEPT, or an assignment.
func (p *printer) update(base string, u tla.Update, symbol string) block {
	if u.Old != nil {
		p.names[u.Old] = "@"
	}
	target := beside(word(base), beside(each(u.Path, p.selector)...), word(" "+symbol))
	return hang(target, p.element(u.Value))
}

func (p *printer) cases(e *tla.Case) block {
	arms := each(e.Arms, func(arm tla.Arm) block { return hang(p.operand(arm.Guard).within("", " ->"), p.operand(arm.Value)) })
	if e.Other != nil {
		arms = append(arms, p.operand(e.Other).within("OTHER -> ", ""))
	}
	return above(arms[0].within("CASE ", ""), bullets("  []", arms[1:]))
}

func (p *printer) operator(e *tla.Operator) block {
	defer p.scope()()
	def, ok := e.Op.(*tla.Def)
	if fixity, _, _ := syntax.FixityOf(p.name(e.Op)); fixity != syntax.Named {
		// A bare symbol such as * would make a comment's end of the parenthesis after it.
		call := tla.Call(e.Span, e.Op)
		def = &tla.Def{Body: call}
		for len(call.Args) < map[bool]int{false: 1, true: 2}[fixity == syntax.Infix] {
			param := &tla.Param{Name: "operand"}
			def.Params, call.Args = append(def.Params, param), append(call.Args, tla.Call(e.Span, param))
		}
	} else if !ok || !def.Lambda {
		return word(p.name(e.Op))
	}
	return hang(p.params(def.Params).within("LAMBDA ", " :"), p.expr(def.Body))
}

var quantifiers = map[tla.BinderKind]string{
	tla.Forall: `\A `, tla.Exists: `\E `, tla.Choose: "CHOOSE ", tla.TemporalForall: `\AA `, tla.TemporalExists: `\EE `,
}

func (p *printer) binder(e *tla.Binder) block {
	defer p.scope()()
	switch bindings := p.bindings(e.Bindings); e.Kind {
	case tla.Filter:
		return hang(bindings.within("", " :"), p.expr(e.Body)).within("{", "}")
	case tla.Image:
		return hang(p.element(e.Body).within("", " :"), bindings).within("{", "}")
	case tla.Function:
		return hang(bindings.within("", " |->"), p.expr(e.Body)).within("[", "]")
	default:
		return hang(bindings.within(quantifiers[e.Kind], " :"), p.expr(e.Body))
	}
}

func (p *printer) bindings(bindings []tla.Binding) block {
	return commas(each(bindings, func(b tla.Binding) block {
		names := commas(each(b.Names, func(name *tla.Bound) block { return p.bind(name) }))
		if b.Tuple {
			names = names.within("<<", ">>")
		}
		if b.Set == nil {
			return names
		}
		return beside(names, word(` \in `), p.element(b.Set))
	}))
}
