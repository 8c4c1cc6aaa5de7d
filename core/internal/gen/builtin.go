package gen

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// helper is a built-in operator that is a function or variable of the runtime.
type helper struct {
	name   string
	result goType
	params []goType // those not listed are values
}

var twoIntegers = []goType{intType, intType}

var helpers = map[tla.Builtin]helper{
	tla.Booleans:     {"Booleans", valueType, nil},
	tla.Strings:      {"Strings", valueType, nil},
	tla.Nat:          {"Nat", valueType, nil},
	tla.Integers:     {"Integers", valueType, nil},
	tla.Cup:          {"Union", valueType, nil},
	tla.Cap:          {"Intersect", valueType, nil},
	tla.SetMinus:     {"Minus", valueType, nil},
	tla.SubsetEq:     {"SubsetEq", boolType, nil},
	tla.PowerSet:     {"Powerset", valueType, nil},
	tla.Union:        {"BigUnion", valueType, nil},
	tla.SetOf:        {"SetOf", valueType, nil},
	tla.Product:      {"Product", valueType, nil},
	tla.Tuple:        {"Tuple", valueType, nil},
	tla.Domain:       {"Domain", valueType, nil},
	tla.FunctionSet:  {"FunctionSet", valueType, nil},
	tla.Add:          {"Add", intType, twoIntegers},
	tla.Sub:          {"Sub", intType, twoIntegers},
	tla.Mul:          {"Mul", intType, twoIntegers},
	tla.Pow:          {"Pow", intType, twoIntegers},
	tla.Div:          {"Div", intType, twoIntegers},
	tla.Mod:          {"Mod", intType, twoIntegers},
	tla.Range:        {"Interval", valueType, twoIntegers},
	tla.Seq:          {"SeqSet", valueType, nil},
	tla.Len:          {"Len", intType, nil},
	tla.Concat:       {"Concat", valueType, nil},
	tla.Append:       {"Append", valueType, nil},
	tla.Head:         {"Head", valueType, nil},
	tla.Tail:         {"Tail", valueType, nil},
	tla.SubSeq:       {"SubSeq", valueType, []goType{valueType, intType, intType}},
	tla.IsFiniteSet:  {"IsFinite", boolType, nil},
	tla.Cardinality:  {"Cardinality", intType, nil},
	tla.MapsTo:       {"Single", valueType, nil},
	tla.Merge:        {"Merge", valueType, nil},
	tla.Print:        {"Print", valueType, nil},
	tla.Permutations: {"Permutations", valueType, nil},
	tla.ToString:     {"ToString", valueType, nil},
}

var orderings = map[tla.Builtin]string{tla.Less: "<", tla.LessEq: "<=", tla.Greater: ">", tla.GreaterEq: ">="}

func builtinType(op tla.Builtin) goType {
	logical := []tla.Builtin{tla.And, tla.Or, tla.Not, tla.Implies, tla.Equiv, tla.Eq, tla.NotEq, tla.In, tla.NotIn}
	switch {
	case helpers[op].name != "":
		return helpers[op].result
	case orderings[op] != "" || slices.Contains(logical, op):
		return boolType
	case op == tla.Neg:
		return intType
	}
	return valueType
}

func (f *function) builtin(op tla.Builtin, e *tla.Apply) code {
	args := e.Args
	if symbol := orderings[op]; symbol != "" {
		return compare(f.expr(args[0]).as(intType), symbol, f.expr(args[1]).as(intType))
	}
	switch op {
	case tla.And:
		return junction(" &&", conjunction, f.exprs(args)...)
	case tla.Or:
		return junction(" ||", disjunction, f.exprs(args)...)
	case tla.Not:
		return not(f.expr(args[0]))
	case tla.Implies:
		return junction(" ||", disjunction, not(f.expr(args[0])), f.expr(args[1]))
	case tla.Equiv:
		return compare(f.expr(args[0]).as(boolType), "==", f.expr(args[1]).as(boolType))
	case tla.Eq, tla.NotEq:
		return equality(f.expr(args[0]), op == tla.Eq, f.expr(args[1]))
	case tla.In:
		return f.membership(args[0], args[1])
	case tla.NotIn:
		return not(f.membership(args[0], args[1]))
	case tla.Neg:
		return code{text: call("rt.Sub", "0", f.as(args[0], intType)), typ: intType}
	case tla.Index:
		function := f.expr(args[0])
		if function.typ != recursionType {
			function = function.as(valueType)
		}
		return valueCode(call(function.text+".At", f.value(args[1])))
	case tla.SelectSeq:
		return valueCode(call("rt.SelectSeq", f.value(args[0]), f.operator(args[1], valueType, boolType)))
	case tla.SortSeq:
		return valueCode(call("rt.SortSeq", f.value(args[0]), f.operator(args[1], valueType, boolType)))
	case tla.PrintT:
		return valueCode(call("rt.Print", f.value(args[0]), "rt.Bool(true)"))
	case tla.Assert:
		message := `rt.Fail("` + `assertion failed: " + ` + f.value(args[1]) + ".String())"
		return junction(" ||", disjunction, f.expr(args[0]), valueCode(message))
	case tla.TLCEval:
		return f.expr(args[0])
	}
	return f.helperCall(op, e)
}

func (f *function) helperCall(op tla.Builtin, e *tla.Apply) code {
	h, known := helpers[op]
	switch {
	case !known:
		return f.refuse(e.Pos(), "%s, which has a meaning only in a model", op)
	case len(e.Args) > 0:
	case op == tla.SetOf:
		return valueCode("rt.EmptySet")
	case op == tla.Tuple:
		return valueCode("rt.EmptySeq")
	default:
		return valueCode("rt." + h.name)
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		typ := valueType
		if i < len(h.params) {
			typ = h.params[i]
		}
		args[i] = f.as(arg, typ)
	}
	return code{text: call("rt."+h.name, args...), typ: h.result}
}

func (f *function) exprs(list []tla.Expr) []code {
	codes := make([]code, len(list))
	for i, e := range list {
		codes[i] = f.expr(e)
	}
	return codes
}

func junction(symbol string, prec precedence, operands ...code) code {
	if len(operands) == 1 {
		return operands[0].as(boolType)
	}
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = operand.as(boolType).within(prec)
	}
	joined := strings.Join(texts, symbol+" ")
	if len(joined) > lineWidth {
		joined = strings.Join(texts, symbol+"\n")
	}
	return code{joined, boolType, prec}
}

func compare(a code, symbol string, b code) code {
	return code{a.within(atom) + " " + symbol + " " + b.within(atom), boolType, comparison}
}

func equality(a code, equal bool, b code) code {
	if a.typ == b.typ && (a.typ == intType || a.typ == boolType) {
		return compare(a, map[bool]string{true: "==", false: "!="}[equal], b)
	}
	test := code{text: call("rt.Eq", a.as(valueType).text, b.as(valueType).text), typ: boolType}
	if equal {
		return test
	}
	return not(test)
}

// membership avoids making the set where it can. That matters most for the domain of a stored map.
func (f *function) membership(x, set tla.Expr) code {
	if filter, ok := set.(*tla.Binder); ok && f.endless(filter) {
		return code{text: call("rt.In", f.value(x), f.where(filter).text), typ: boolType}
	}
	helper, rest := "rt.In", []tla.Expr{set}
	if e, ok := set.(*tla.Apply); ok && e.Op == tla.Domain {
		helper, rest = "rt.InDomain", e.Args
	} else if ok && e.Op == tla.SetOf {
		helper, rest = "rt.OneOf", e.Args
	}
	return code{text: call(helper, append([]string{f.value(x)}, f.values(rest)...)...), typ: boolType}
}
