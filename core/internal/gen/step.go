package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// stepWriter writes the statements of one label.
type stepWriter struct {
	*function
	step  *flow.Step
	inArm bool // writing a method of its own for an arm, which returns whether it got through
	withs int  // names that statements have bound around the current one
}

func (w *stepWriter) blocked() string {
	if w.inArm {
		return "{\nreturn false\n}\n"
	}
	return "{\nreturn rt.Blocked\n}\n"
}

// block writes the statements of a Go block, and reports whether every path through them returns.
func (w *stepWriter) block(body []tla.Stmt) (string, bool) {
	defer w.locals.scope()()
	return w.statements(body)
}

func (w *stepWriter) statements(body []tla.Stmt) (string, bool) {
	var t text
	for i, stmt := range body {
		t.add(w.quote(stmt))
		if read, ok := stmt.(*flow.Read); ok {
			rest, returns := w.read(read, body[i+1:])
			return t.String() + rest, returns
		}
		written, returns := w.statement(stmt)
		if t.add(written); returns {
			return t.String(), true
		}
	}
	return t.String(), false
}

// quote repeats a statement's line of the spec, unless it was the last one quoted.
func (w *stepWriter) quote(stmt tla.Stmt) string {
	pos := stmt.Pos()
	if _, jump := stmt.(*flow.Goto); jump || pos.File == w.quoted.File && pos.Line == w.quoted.Line {
		return ""
	}
	w.quoted = pos
	return fmt.Sprintf("// %s: %s\n", where(pos), w.sourceLine(pos))
}

func (w *stepWriter) statement(stmt tla.Stmt) (written string, returns bool) {
	switch stmt := stmt.(type) {
	case *tla.Assign:
		return w.assign(stmt), false
	case *flow.Write:
		return w.write(stmt), false
	case *tla.Await:
		return "if " + not(w.expr(stmt.Cond)).text + " " + w.blocked(), false
	case *tla.Check:
		return fmt.Sprintf("if %s {\n%s\n}\n", not(w.expr(stmt.Cond)).text, failure(stmt.Pos(), "assertion failed")), false
	case *tla.Output:
		return call("s.Print", w.value(stmt.Value)) + "\n", false
	case *tla.If:
		return w.conditional(stmt)
	case *tla.Either:
		return w.either(stmt)
	case *tla.With:
		return w.with(stmt)
	case *flow.Goto:
		return "return " + w.instance.labels[stmt.To] + "\n", true
	case *flow.Call:
		return w.call(stmt), true
	case *flow.Return:
		return "return s.Return()\n", true
	}
	w.refuse(stmt.Pos(), "this statement")
	return "", false
}

func (w *stepWriter) conditional(stmt *tla.If) (string, bool) {
	if constant, ok := stmt.Cond.(*tla.Bool); ok && constant.Value {
		return w.statements(stmt.Then.Body)
	}
	cond := w.as(stmt.Cond, boolType)
	then, thenReturns := w.block(stmt.Then.Body)
	written := fmt.Sprintf("if %s {\n%s}", cond, then)
	if len(stmt.Else.Body) == 1 {
		if next, chained := stmt.Else.Body[0].(*tla.If); chained && !isTrue(next.Cond) {
			rest, returns := w.conditional(next)
			return written + " else " + rest, thenReturns && returns
		}
	}
	otherwise, returns := w.block(stmt.Else.Body)
	if otherwise != "" {
		written += fmt.Sprintf(" else {\n%s}", otherwise)
	}
	return written + "\n", thenReturns && returns
}

func isTrue(e tla.Expr) bool {
	constant, ok := e.(*tla.Bool)
	return ok && constant.Value
}

func (w *stepWriter) either(stmt *tla.Either) (string, bool) {
	const longArm = 8 // lines
	var t text
	t.line("switch s.Choose(%d) {", len(stmt.Arms))
	allReturn := true
	for i, arm := range stmt.Arms {
		if i == len(stmt.Arms)-1 {
			t.line("default:")
		} else {
			t.line("case %d:", i)
		}
		quoted := w.quoted
		body, returns := w.block(arm.Body)
		if allReturn = allReturn && returns; strings.Count(body, "\n") > longArm && !w.inArm && w.withs == 0 && !jumps(arm.Body) {
			w.quoted = quoted
			body = w.splitArm(arm, i+1)
		}
		t.add(body)
	}
	t.line("}")
	return t.String(), allReturn
}

// splitArm moves an arm of an either to a method, and returns the call.
func (w *stepWriter) splitArm(arm tla.Block, number int) string {
	i := w.instance
	name := i.members.fresh(fmt.Sprintf("%sArm%d", i.methods[w.step], number))
	body, _ := (&stepWriter{function: i.newFunction(), step: w.step, inArm: true}).block(arm.Body)
	i.arms.line("// %s is an arm of an either in %s (%s). It reports whether the step goes on.", name, w.step.Source, where(arm.Body[0].Pos()))
	i.arms.line("func (p *%s) %s(s *rt.Step) bool {\n%sreturn true\n}\n", i.typeName, name, body)
	return fmt.Sprintf("if !p.%s(s) %s", name, w.blocked())
}

func jumps(body []tla.Stmt) (found bool) {
	tla.WalkAll(body, func(n tla.Node) bool {
		switch n.(type) {
		case *flow.Goto, *flow.Call, *flow.Return:
			found = true
		}
		return !found
	})
	return found
}

// binding writes body with a name bound, and then the attempt that binds it and may block.
func (w *stepWriter) binding(name *tla.Bound, wanted, attempt string, body []tla.Stmt) (string, bool) {
	w.declare(name, wanted, valueType)
	rest, returns := w.inScope(body)
	if !w.used[name] {
		return "if _, ok := " + attempt + "; !ok " + w.blocked() + rest, returns
	}
	return w.bound[name].text + ", ok := " + attempt + "\nif !ok " + w.blocked() + rest, returns
}

// inScope writes statements in the scope of one more name.
func (w *stepWriter) inScope(body []tla.Stmt) (string, bool) {
	w.withs++
	defer func() { w.withs-- }()
	return w.statements(body)
}

func (w *stepWriter) with(stmt *tla.With) (string, bool) {
	if stmt.In {
		return w.binding(stmt.Name, stmt.Name.Name, call("s.Pick", w.listed(stmt.Value)), stmt.Body)
	}
	// The value is written last, so that a name that only it uses is not counted as used if it is dropped.
	typ := w.storedType(stmt.Value)
	if w.laziness.mayHaveFailed(stmt.Name) {
		typ = lazyType
	}
	w.declare(stmt.Name, stmt.Name.Name, typ)
	rest, returns := w.inScope(stmt.Body)
	switch {
	case !w.used[stmt.Name]:
		return rest, returns
	case typ == lazyType:
		return w.assignment(stmt.Name, call("rt.Try", closure("", valueType, w.returning(stmt.Value, valueType)))) + rest, returns
	}
	return w.assignment(stmt.Name, w.as(stmt.Value, typ)) + rest, returns
}

// read writes a mapped read, and the statements that see its result.
func (w *stepWriter) read(stmt *flow.Read, rest []tla.Stmt) (string, bool) {
	target, index := stmt.Ref.Target, w.values(stmt.Index)
	handle := "p." + w.instance.handles[target]
	written, returns := w.binding(stmt.Result, "from"+capital(stmt.Ref.Name),
		call(handle+".Read", append([]string{"s"}, index[:target.Holes]...)...), rest)
	if len(index) > target.Holes {
		w.refuse(stmt.Pos(), "a read of %s with more indices than its resource has", stmt.Ref.Name)
	}
	return written, returns
}

func (w *stepWriter) write(stmt *flow.Write) string {
	target, index, contents := stmt.Ref.Target, w.values(stmt.Index), w.value(stmt.Value)
	r := w.instance.Resources[target]
	if r == nil {
		field := w.variable(&tla.Current{Span: stmt.Span, Var: target.Var.Decl}).text
		return call("s.Set", "&"+field, stored(field, contents, index)) + "\n"
	}
	handle, at, deeper := "p."+w.instance.handles[target], index[:r.Holes], index[r.Holes:]
	if r.Variable {
		contents = stored(call(handle+".Get", append([]string{"s"}, at...)...), contents, deeper)
		return call(handle+".Set", append([]string{"s", contents}, at...)...) + "\n"
	}
	if len(deeper) > 0 {
		w.refuse(stmt.Pos(), "a write to %s with more indices than its resource has", stmt.Ref.Name)
	}
	return "if !" + call(handle+".Write", append([]string{"s", contents}, at...)...) + " " + w.blocked()
}

// stored returns whole with contents at path.
func stored(whole, contents string, path []string) string {
	if len(path) == 0 {
		return contents
	}
	return call("rt.Store", append([]string{whole, contents}, path...)...)
}

// assign evaluates all paths and values before it stores any.
func (w *stepWriter) assign(stmt *tla.Assign) string {
	var before, stores text
	early := func(wanted, value string) string {
		if len(stmt.Targets) == 1 {
			return value
		}
		name := w.locals.fresh(wanted, &w.top)
		before.line("%s := %s", name, value)
		return name
	}
	for _, target := range stmt.Targets {
		field, path := w.variable(&tla.Current{Span: stmt.Span, Var: target.Var}).text, w.values(target.Path)
		for i, key := range path {
			path[i] = early("key", key)
		}
		if target.Old != nil {
			w.bound[target.Old] = valueCode(indexed(field, path))
		}
		contents := early("new"+capital(strings.TrimPrefix(field, "p.")), w.value(target.Value))
		stores.line("%s", call("s.Set", "&"+field, stored(field, contents, path)))
	}
	return before.String() + stores.String()
}

// call enters a procedure. A tail call to the same one leaves the stack alone.
func (w *stepWriter) call(stmt *flow.Call) string {
	var t text
	callee, caller := stmt.Procedure, w.instance.procedure[w.step]
	args := make([]string, len(stmt.Args))
	for i, arg := range w.values(stmt.Args) {
		args[i] = w.locals.fresh(callee.Params[i].Source, &w.top)
		t.line("%s := %s", args[i], arg)
	}
	var fields []string
	for _, v := range slices.Concat(callee.Params, callee.Locals) {
		fields = append(fields, "&p."+w.instance.fields[v.Decl])
	}
	if stmt.Resume != nil {
		t.line("%s", call("s.Call", append([]string{w.instance.labels[stmt.Resume]}, fields...)...))
	} else if caller != callee {
		t.line("%s", call("s.Call", append([]string{fmt.Sprintf("s.Leave(%d)", len(caller.Params))}, fields...)...))
	}
	for i, arg := range args {
		t.line("s.Set(%s, %s)", fields[i], arg)
	}
	for i, local := range callee.Locals {
		t.line("%s", call("s.Set", fields[len(args)+i], w.value(local.Init)))
	}
	t.line("return %s", w.instance.labels[callee.Steps[0]])
	return t.String()
}
