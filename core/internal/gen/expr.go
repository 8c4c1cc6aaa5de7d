package gen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

func (f *function) as(e tla.Expr, typ goType) string { return f.expr(e).as(typ).text }

func (f *function) value(e tla.Expr) string { return f.as(e, valueType) }

func (f *function) values(list []tla.Expr) []string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = f.value(e)
	}
	return texts
}

func (f *function) expr(e tla.Expr) code {
	if isCompound(e) {
		typ := f.typeOf(e)
		return code{text: closure("", typ, f.returning(e, typ)) + "()", typ: typ}
	}
	switch e := e.(type) {
	case *tla.Bool:
		return code{text: strconv.FormatBool(e.Value), typ: boolType}
	case *tla.Int:
		return code{text: strconv.FormatInt(e.Value, 10), typ: intType}
	case *tla.String:
		return valueCode(f.stringLiteral(e.Value))
	case *tla.Apply:
		if builtin, ok := e.Op.(tla.Builtin); ok {
			return f.builtin(builtin, e)
		}
		return f.apply(e)
	case *tla.Binder:
		return f.binder(e)
	case *tla.Record:
		return f.record(e)
	case *tla.Except:
		return f.except(e)
	case *tla.Current:
		return f.variable(e)
	case *flow.Access:
		return f.access(e)
	}
	return f.refuse(e.Pos(), "this expression")
}

// isCompound holds of what Go can only say with statements.
func isCompound(e tla.Expr) bool {
	switch e := e.(type) {
	case *tla.Let, *tla.Case:
		return true
	case *tla.Apply:
		return e.Op == tla.IfThenElse
	}
	return false
}

// returning writes statements that return the value of e.
func (f *function) returning(e tla.Expr, typ goType) string {
	defer f.locals.scope()()
	var t text
	switch e := e.(type) {
	case *tla.Let:
		return f.let(e.Defs, e.Body, typ)
	case *tla.Case:
		for _, arm := range e.Arms {
			t.line("if %s {\n%s}", f.as(arm.Guard, boolType), f.returning(arm.Value, typ))
		}
		if e.Other != nil {
			return t.String() + f.returning(e.Other, typ)
		}
		t.line("return %s", valueCode(failure(e.Pos(), "no arm of the CASE applies")).as(typ).text)
	default:
		if !isCompound(e) {
			return "return " + f.as(e, typ) + "\n"
		}
		args := e.(*tla.Apply).Args
		t.line("if %s {\n%s}", f.as(args[0], boolType), f.returning(args[1], typ))
		t.add(f.returning(args[2], typ))
	}
	return t.String()
}

// typeOf returns the type that e plainly has, or else valueType.
func (g *generator) typeOf(e tla.Expr) goType {
	common := func(results ...tla.Expr) goType {
		typ := g.typeOf(results[0])
		for _, result := range results[1:] {
			if result != nil && g.typeOf(result) != typ {
				return valueType
			}
		}
		return typ
	}
	switch e := e.(type) {
	case *tla.Bool:
		return boolType
	case *tla.Int:
		return intType
	case *tla.Let:
		return g.typeOf(e.Body)
	case *tla.Case:
		var results []tla.Expr
		for _, arm := range e.Arms {
			results = append(results, arm.Value)
		}
		return common(append(results, e.Other)...)
	case *tla.Binder:
		if e.Kind == tla.Forall || e.Kind == tla.Exists {
			return boolType
		}
	case *tla.Apply:
		if e.Op == tla.IfThenElse {
			return common(e.Args[1:]...)
		} else if builtin, ok := e.Op.(tla.Builtin); ok {
			return builtinType(builtin)
		} else if def := g.laziness.definition(e.Op); def != nil && !def.Function {
			return g.resultType(def)
		}
	}
	return valueType
}

func (f *function) record(e *tla.Record) code {
	var fields, values []string
	for _, field := range e.Fields {
		fields, values = append(fields, field.Name), append(values, f.value(field.Value))
	}
	method := f.shapeLiteral(fields) + ".Record"
	if e.Set {
		method = f.shapeLiteral(fields) + ".Set"
	}
	if len(fields) <= 2 {
		return valueCode(call(method, values...))
	}
	var t text
	for i, field := range fields {
		t.line("%s, // %s", values[i], oneLine(field))
	}
	return valueCode(method + "(\n" + t.String() + ")")
}

func (f *function) except(e *tla.Except) code {
	result := f.value(e.Base)
	for _, update := range e.Updates {
		if update.Old == nil && f.laziness.cannotFail(update.Value) {
			result = call("rt.Store", append([]string{result, f.value(update.Value)}, f.values(update.Path)...)...)
		} else {
			result = f.update(result, update)
		}
	}
	return valueCode(result)
}

// update changes one place in base, and evaluates the new value only if that place exists.
func (f *function) update(base string, update tla.Update) string {
	path := f.values(update.Path)
	defer f.locals.scope()()
	old := "_"
	if update.Old != nil {
		old = f.declare(update.Old, "old", valueType)
	}
	change := closure(old+" rt.Value", valueType, f.returning(update.Value, valueType))
	return call("rt.Update", append([]string{base, change}, path...)...)
}

func (f *function) binder(e *tla.Binder) code {
	// A set that is tested later must not depend on variables, which will have changed.
	if f.instance == nil && f.endless(e) {
		return f.where(e)
	}
	set, ok := rangeOf(e, f.listed)
	switch {
	case !ok && e.Kind == tla.Choose:
		return f.refuse(e.Pos(), "a CHOOSE without a set to range over; "+
			"a definition that only needs a value of its own can be { model-value = true } under [constants]")
	case !ok:
		return f.refuse(e.Pos(), "a name that is bound without a set to range over")
	}
	over := func(helper string, body, result goType) code {
		return code{text: call(helper, set, f.overElement(e, body, "")), typ: result}
	}
	switch e.Kind {
	case tla.Forall:
		return over("rt.Forall", boolType, boolType)
	case tla.Exists:
		return over("rt.Exists", boolType, boolType)
	case tla.Choose:
		return over("rt.Choose", boolType, valueType)
	case tla.Image:
		return over("rt.Image", valueType, valueType)
	case tla.Function:
		return over("rt.Tabulate", valueType, valueType)
	}
	return over("rt.Filter", boolType, valueType)
}

// where writes a filter as a set that is tested for members, and never listed.
func (f *function) where(e *tla.Binder) code {
	return valueCode(call("rt.Where", f.value(e.Bindings[0].Set), f.overElement(e, boolType, "")))
}

// rangeOf returns the set of all that a binder binds, which is a product if it has several bindings.
func rangeOf(e *tla.Binder, write func(tla.Expr) string) (set string, bounded bool) {
	var sets []string
	for _, binding := range e.Bindings {
		if binding.Set == nil {
			return "", false
		}
		sets = append(sets, write(binding.Set))
	}
	if len(sets) == 1 {
		return sets[0], true
	}
	return call("rt.Product", sets...), true
}

// overElement writes a binder's body as a function of one element of its range, after any leading parameters.
func (f *function) overElement(e *tla.Binder, result goType, leading string) string {
	defer f.locals.scope()()
	if first := e.Bindings[0]; len(e.Bindings) == 1 && !first.Tuple {
		name := f.declare(first.Names[0], first.Names[0].Name, valueType)
		return closure(leading+name+" rt.Value", result, f.returning(e.Body, result))
	}
	element := f.locals.fresh("element", &f.top)
	var names []*tla.Bound
	var parts []string
	for i, binding := range e.Bindings {
		whole := element
		if len(e.Bindings) > 1 {
			whole = fmt.Sprintf("rt.Parts(%s, %d)[%d]", element, len(e.Bindings), i)
		}
		for j, name := range binding.Names {
			f.declare(name, name.Name, valueType)
			if names, parts = append(names, name), append(parts, whole); binding.Tuple {
				parts[len(parts)-1] = fmt.Sprintf("rt.Parts(%s, %d)[%d]", whole, len(binding.Names), j)
			}
		}
	}
	body := f.returning(e.Body, result)
	var t strings.Builder
	for i, name := range names {
		t.WriteString(f.assignment(name, parts[i]))
	}
	return closure(leading+element+" rt.Value", result, t.String()+body)
}

// assignment declares a name, if the code that was written since it was declared has used it.
func (f *function) assignment(name tla.Decl, value string) string {
	if !f.used[name] {
		return ""
	}
	return f.bound[name].text + " := " + value + "\n"
}
