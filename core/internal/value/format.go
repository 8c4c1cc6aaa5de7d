package value

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

const briefBytes = 200

// String writes v as TLA+.
func (v Value) String() string { return format(v, math.MaxInt) }

// Brief is String cut to a length that suits an error message.
func (v Value) Brief() string { return format(v, briefBytes) }

// Printed writes a value alike however it was built, if it can be listed. It is what print and ToString give.
func Printed(v Value) string {
	_ = Catch(func() { v = Listed(v) }) // an infinite set keeps its description
	return v.String()
}

func format(v Value, limit int) string {
	p := printer{limit: limit}
	p.value(v)
	if p.Len() > limit {
		return strings.ToValidUTF8(p.String()[:limit], "") + "..."
	}
	return p.String()
}

var fieldName = regexp.MustCompile(`^\w*[A-Za-z]\w*$`)

// IsRecord reports whether v is a function whose keys can all be written as field names.
func IsRecord(v Value) bool {
	if v.o.kind != KindFunction || v.o.domain == nil {
		return false
	}
	for _, key := range v.o.domain.items.slice() {
		if key.o.kind != KindString || !fieldName.MatchString(key.o.text) {
			return false
		}
	}
	return true
}

type printer struct {
	strings.Builder
	limit int
}

func (p *printer) list(open, between, end string, n int, item func(i int)) {
	p.WriteString(open)
	for i := 0; i < n && p.Len() <= p.limit; i++ {
		if i > 0 {
			p.WriteString(between)
		}
		item(i)
	}
	p.WriteString(end)
}

func (p *printer) values(open, between, end string, items ...Value) {
	p.list(open, between, end, len(items), func(i int) { p.value(items[i]) })
}

func (p *printer) fields(domain *object, separator string, items []Value) {
	p.list("[", ", ", "]", len(items), func(i int) {
		p.WriteString(domain.items.at(i).o.text + separator)
		p.value(items[i])
	})
}

func (p *printer) value(v Value) {
	switch o := v.o; {
	case o == nil:
		p.WriteString("no value")
	case o.kind == KindBool:
		p.WriteString([]string{"FALSE", "TRUE"}[v.n])
	case o.kind == KindInt:
		p.WriteString(strconv.FormatInt(v.n, 10))
	case o.kind == KindString:
		p.WriteString(strconv.Quote(o.text[:min(len(o.text), p.limit)]))
	case o.kind == KindModel:
		p.WriteString(o.text)
	case o.kind == KindSet && o.view == nil:
		p.values("{", ", ", "}", o.items.slice()...)
	case o.kind == KindSet:
		p.described(o.view.set)
	case o.view != nil && p.limit == briefBytes:
		p.WriteString("a stored log or map")
	default:
		p.function(o.listed())
	}
}

func (p *printer) function(o *object) {
	switch results := o.items.slice(); {
	case o.domain == nil:
		p.values("<<", ", ", ">>", results...)
	case IsRecord(Value{o: o}):
		p.fields(o.domain, " |-> ", results)
	default:
		p.list("(", " @@ ", ")", len(results), func(i int) { p.values("", " :> ", "", o.key(i), results[i]) })
	}
}

func (p *printer) described(s *lazySet) {
	switch s.form {
	case interval:
		p.values("", "..", "", Int(s.lo), Int(s.hi))
	case naturals:
		p.WriteString("Nat")
	case integers:
		p.WriteString("Int")
	case allStrings:
		p.WriteString("STRING")
	case powerset:
		p.values("SUBSET (", "", ")", s.parts...)
	case sequences:
		p.values("Seq(", "", ")", s.parts...)
	case functions:
		p.values("[", " -> ", "]", s.parts...)
	case choice:
		if s.domain == nil {
			p.values("(", ` \X `, ")", s.parts...)
		} else {
			p.fields(s.domain, " : ", s.parts)
		}
	case union:
		p.values("(", ` \cup `, ")", s.parts...)
	case intersection:
		p.values("(", ` \cap `, ")", s.parts...)
	case difference:
		p.values("(", ` \ `, ")", s.parts...)
	case filtered:
		p.values(`{x \in `, "", " : ...}", s.parts...)
	}
}
