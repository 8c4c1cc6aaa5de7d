package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// isNative holds of the stock library's operators that the runtime has under the same name.
func isNative(def *tla.Def) bool {
	return strings.HasPrefix(def.Start.File, "builtin/") && value.Native(def.Module, def.Name) != nil
}

func (g *generator) resultType(def *tla.Def) goType {
	switch {
	case def.Function:
		return recursionType
	case def.Recursive || len(def.Params) == 0:
		return valueType
	}
	return g.typeOf(def.Body)
}

// paramType is how a parameter is passed. An operator is a function of lazy arguments.
func (g *generator) paramType(param *tla.Param) goType {
	switch {
	case param.Arity > 0:
		return goType("func(" + strings.Repeat("rt.Lazy, ", param.Arity-1) + "rt.Lazy) rt.Value")
	case g.laziness.lazy[param]:
		return lazyType
	}
	return valueType
}

// apply writes the use of a name that is not built in.
func (f *function) apply(e *tla.Apply) code {
	def := f.laziness.definition(e.Op)
	if local, bound := f.bound[e.Op]; bound && (len(e.Args) == 0 || f.inside[def]) {
		f.used[e.Op] = true
		return local
	}
	args := make([]string, len(e.Args))
	_, isOperator := e.Op.(*tla.Param)
	for i, arg := range e.Args {
		switch {
		case def != nil && def.Params[i].Arity > 0:
			args[i] = f.operator(arg, lazyType, valueType)
		case isOperator || def != nil && f.laziness.lazy[def.Params[i]]:
			args[i] = f.lazily(arg)
		default:
			args[i] = f.value(arg)
		}
	}
	result := code{text: call(f.callee(e.Op, e.Pos()), args...), typ: valueType}
	if def != nil {
		result.typ = f.resultType(def)
	}
	return result
}

// callee returns the Go function for a name.
func (f *function) callee(name tla.Decl, pos source.Pos) string {
	if local, bound := f.bound[name]; bound {
		f.used[name] = true
		return local.text
	}
	constant, given := f.Constants[name]
	if constant.Def != nil {
		name = constant.Def
	}
	switch name := name.(type) {
	case *tla.Def:
		if isNative(name) && !given {
			return "rt." + name.Name
		}
	case *tla.Constant:
		if !given && !name.Implicit {
			f.mistakes.Add(pos, "the constant %s has no value; give it one under [constants] in %s", name, f.Manifest.File.Path)
		}
	default:
		return f.refuse(pos, "%s here: an archetype sees only its parameters, its variables and constants", name).text
	}
	return f.spec + "." + f.methodFor(name, name.String())
}

// methodFor names the method of spec for a declaration, and sees that it gets written.
func (g *generator) methodFor(name tla.Decl, wanted string) string {
	if g.methods[name] == "" {
		g.methods[name] = g.members.fresh(wanted)
		g.queue = append(g.queue, name)
	}
	return g.methods[name]
}

func (f *function) lazily(e tla.Expr) string {
	if use, ok := e.(*tla.Apply); f.laziness.cannotFail(e) || ok && len(use.Args) == 0 && f.bound[use.Op].typ != "" {
		return f.as(e, lazyType)
	}
	return call("rt.Delay", closure("", valueType, f.returning(e, valueType)))
}

// operator writes an operator that is passed as an argument, as a function from params to result.
func (f *function) operator(e tla.Expr, params, result goType) string {
	defer f.locals.scope()()
	op := e.(*tla.Operator).Op
	var names []string
	var body tla.Expr
	if def, ok := op.(*tla.Def); ok && def.Lambda {
		for _, param := range def.Params {
			names = append(names, f.declare(param, param.Name, params))
		}
		body = def.Body
	} else {
		use, arity := tla.Call(e.Extent(), op), tla.Arity(op)
		if arity == tla.Variadic {
			arity = 2
		}
		for range arity {
			arg := &tla.Bound{Name: "arg"}
			names, use.Args = append(names, f.declare(arg, arg.Name, params)), append(use.Args, tla.Call(e.Extent(), arg))
		}
		body = use
	}
	return closure(strings.Join(names, ", ")+" "+string(params), result, f.returning(body, result))
}

// parameters declares those of a definition.
func (f *function) parameters(def *tla.Def) string {
	var list []string
	for _, param := range def.Params {
		typ := f.paramType(param)
		list = append(list, f.declare(param, param.Name, typ)+" "+string(typ))
	}
	return strings.Join(list, ", ")
}

// body writes the statements of a definition whose parameters are declared.
func (f *function) body(def *tla.Def) string {
	if def.Function {
		return "return " + f.recursion(def) + "\n"
	}
	return f.returning(def.Body, f.resultType(def))
}

func (f *function) recursion(def *tla.Def) string {
	defer f.locals.scope()()
	binder := def.Body.(*tla.Binder)
	domain, bounded := rangeOf(binder, f.value)
	if !bounded {
		return f.refuse(def.Pos(), "a function without a domain").text
	}
	outer, wasBound, wasUsed := f.bound[def], f.bound[def].typ != "", f.used[def]
	f.inside[def] = true
	result := f.overElement(binder, valueType, f.declare(def, def.Name, recursionType)+" *rt.Recursion, ")
	if f.bound[def], f.used[def], f.inside[def] = outer, wasUsed, false; !wasBound {
		delete(f.bound, def)
	}
	return call("rt.NewRecursion", domain, result)
}

// let writes the definitions that are used, and then returns body. It works backwards, since only
// the code that follows a definition shows whether it is used.
func (f *function) let(defs []*tla.Def, body tla.Expr, typ goType) string {
	for _, def := range defs {
		f.declare(def, def.Name, f.localType(def, body))
	}
	result := f.returning(body, typ)
	written := map[*tla.Def]string{}
	for pending := true; pending; {
		pending = false
		for _, def := range slices.Backward(defs) {
			if f.used[def] && written[def] == "" {
				written[def], pending = f.local(def), true
			}
		}
	}
	var forward, t text
	for _, def := range defs {
		if written[def] != "" && def.Recursive && !def.Function {
			forward.line("var %s %s", f.bound[def].text, f.bound[def].typ)
			t.line("%s = %s", f.bound[def].text, written[def])
		} else {
			t.add(f.assignment(def, written[def]))
		}
	}
	return forward.String() + t.String() + result
}

func (f *function) localType(def *tla.Def, scope tla.Expr) goType {
	switch {
	case len(def.Params) > 0:
		var params []string
		for _, param := range def.Params {
			params = append(params, string(f.paramType(param)))
		}
		return goType(fmt.Sprintf("func(%s) %s", strings.Join(params, ", "), f.resultType(def)))
	case def.Function:
		return recursionType
	case def.Recursive || !f.laziness.cannotFail(def.Body) && !f.laziness.needs(scope, def):
		return lazyType
	}
	return f.storedType(def.Body)
}

// storedType is the type of a Go variable that holds e. A literal is boxed, since := would make it an int.
func (g *generator) storedType(e tla.Expr) goType {
	if _, literal := e.(*tla.Int); literal {
		return valueType
	}
	return g.typeOf(e)
}

// local writes the value of a LET definition's Go variable.
func (f *function) local(def *tla.Def) string {
	defer f.locals.scope()()
	switch typ := f.bound[def].typ; {
	case len(def.Params) > 0:
		return closure(f.parameters(def), f.resultType(def), f.body(def))
	case def.Function:
		return f.recursion(def)
	case typ == lazyType:
		return call("rt.Delay", closure("", valueType, f.returning(def.Body, valueType)))
	default:
		return f.as(def.Body, typ)
	}
}
