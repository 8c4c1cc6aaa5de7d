package tla

import "iter"

// Builtin is an operator of the language, or of a standard module that is not written in TLA+.
type Builtin int

// The built-in operators. Synonyms, such as /= and \neq, are one operator.
const (
	And Builtin = iota // n-ary, for lists and infix chains alike; may have one argument
	Or                 // likewise
	Not
	Implies
	Equiv
	Eq
	NotEq
	IfThenElse
	Booleans
	Strings
	In
	NotIn
	Cup
	Cap
	SetMinus
	SubsetEq
	PowerSet
	Union
	SetOf   // {a, b}
	Product // S \X T \X U
	Tuple   // <<a, b>>
	Index   // f[x]; f[a, b] is f[<<a, b>>], and r.a is r["a"]
	Domain
	FunctionSet // [S -> T]
	Prime
	Unchanged
	Enabled
	BoxAction   // [A]_v, with arguments A and v
	AngleAction // <<A>>_v, with arguments A and v
	Compose
	Always
	Eventually
	LeadsTo
	WhilePlus
	WeakFair   // WF_v(A), with arguments A and v
	StrongFair // SF_v(A), with arguments A and v
	Nat
	Add
	Sub
	Mul
	Pow
	Div
	Mod
	Less
	LessEq
	Greater
	GreaterEq
	Range
	Integers
	Neg
	Real    // Real, RealDiv and Infinity can be named but not evaluated
	RealDiv // also a decimal: 1.5 is 15 / 10
	Infinity
	Seq
	Len
	Concat
	Append
	Head
	Tail
	SubSeq
	SelectSeq // the second argument is an *Operator
	IsFiniteSet
	Cardinality
	MapsTo
	Merge
	Print
	PrintT
	Assert
	JavaTime
	TLCGet
	TLCSet
	Permutations
	SortSeq // the second argument is an *Operator
	RandomElement
	Any
	ToString
	TLCEval
)

// Variadic is the arity of a Builtin that takes any number of arguments.
const Variadic = -1

var builtins = [...]struct {
	name   string
	arity  int
	module string
}{
	And:           {`/\`, Variadic, ""},
	Or:            {`\/`, Variadic, ""},
	Not:           {"~", 1, ""},
	Implies:       {"=>", 2, ""},
	Equiv:         {"<=>", 2, ""},
	Eq:            {"=", 2, ""},
	NotEq:         {"#", 2, ""},
	IfThenElse:    {"IF", 3, ""},
	Booleans:      {"BOOLEAN", 0, ""},
	Strings:       {"STRING", 0, ""},
	In:            {`\in`, 2, ""},
	NotIn:         {`\notin`, 2, ""},
	Cup:           {`\cup`, 2, ""},
	Cap:           {`\cap`, 2, ""},
	SetMinus:      {`\`, 2, ""},
	SubsetEq:      {`\subseteq`, 2, ""},
	PowerSet:      {"SUBSET", 1, ""},
	Union:         {"UNION", 1, ""},
	SetOf:         {"{}", Variadic, ""},
	Product:       {`\X`, Variadic, ""},
	Tuple:         {"<<>>", Variadic, ""},
	Index:         {"[]_", 2, ""},
	Domain:        {"DOMAIN", 1, ""},
	FunctionSet:   {"[->]", 2, ""},
	Prime:         {"'", 1, ""},
	Unchanged:     {"UNCHANGED", 1, ""},
	Enabled:       {"ENABLED", 1, ""},
	BoxAction:     {"[A]_v", 2, ""},
	AngleAction:   {"<<A>>_v", 2, ""},
	Compose:       {`\cdot`, 2, ""},
	Always:        {"[]", 1, ""},
	Eventually:    {"<>", 1, ""},
	LeadsTo:       {"~>", 2, ""},
	WhilePlus:     {"-+->", 2, ""},
	WeakFair:      {"WF_", 2, ""},
	StrongFair:    {"SF_", 2, ""},
	Nat:           {"Nat", 0, "Naturals"},
	Add:           {"+", 2, "Naturals"},
	Sub:           {"-", 2, "Naturals"},
	Mul:           {"*", 2, "Naturals"},
	Pow:           {"^", 2, "Naturals"},
	Div:           {`\div`, 2, "Naturals"},
	Mod:           {"%", 2, "Naturals"},
	Less:          {"<", 2, "Naturals"},
	LessEq:        {"<=", 2, "Naturals"},
	Greater:       {">", 2, "Naturals"},
	GreaterEq:     {">=", 2, "Naturals"},
	Range:         {"..", 2, "Naturals"},
	Integers:      {"Int", 0, "Integers"},
	Neg:           {"-.", 1, "Integers"},
	Real:          {"Real", 0, "Reals"},
	RealDiv:       {"/", 2, "Reals"},
	Infinity:      {"Infinity", 0, "Reals"},
	Seq:           {"Seq", 1, "Sequences"},
	Len:           {"Len", 1, "Sequences"},
	Concat:        {`\o`, 2, "Sequences"},
	Append:        {"Append", 2, "Sequences"},
	Head:          {"Head", 1, "Sequences"},
	Tail:          {"Tail", 1, "Sequences"},
	SubSeq:        {"SubSeq", 3, "Sequences"},
	SelectSeq:     {"SelectSeq", 2, "Sequences"},
	IsFiniteSet:   {"IsFiniteSet", 1, "FiniteSets"},
	Cardinality:   {"Cardinality", 1, "FiniteSets"},
	MapsTo:        {":>", 2, "TLC"},
	Merge:         {"@@", 2, "TLC"},
	Print:         {"Print", 2, "TLC"},
	PrintT:        {"PrintT", 1, "TLC"},
	Assert:        {"Assert", 2, "TLC"},
	JavaTime:      {"JavaTime", 0, "TLC"},
	TLCGet:        {"TLCGet", 1, "TLC"},
	TLCSet:        {"TLCSet", 2, "TLC"},
	Permutations:  {"Permutations", 1, "TLC"},
	SortSeq:       {"SortSeq", 2, "TLC"},
	RandomElement: {"RandomElement", 1, "TLC"},
	Any:           {"Any", 0, "TLC"},
	ToString:      {"ToString", 1, "TLC"},
	TLCEval:       {"TLCEval", 1, "TLC"},
}

func (b Builtin) String() string { return builtins[b].name }

// Module returns the standard module that declares b, or "" if b is part of the language.
func (b Builtin) Module() string { return builtins[b].module }

// Builtins yields every built-in operator.
func Builtins() iter.Seq[Builtin] {
	return func(yield func(Builtin) bool) {
		for b := range Builtin(len(builtins)) {
			if !yield(b) {
				return
			}
		}
	}
}
