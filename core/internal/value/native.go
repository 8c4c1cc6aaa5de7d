package value

// Native returns the Go version of an operator in a stock library module, or nil if it has none.
// It gives the same result as the TLA+ definition, faster and on any bytes, and does not keep args.
func Native(module, name string) func(args ...Value) Value { return natives[module+"!"+name] }

var natives = map[string]func(args ...Value) Value{
	"Bytes!BytesLess":      func(a ...Value) Value { return Bool(a[0].Text() < a[1].Text()) },
	"OrderedMap!MapPut":    func(a ...Value) Value { return MapPut(a[0], a[1], a[2]) },
	"OrderedMap!MapDelete": func(a ...Value) Value { return MapDelete(a[0], a[1].Text()) },
	"OrderedMap!MapDeleteRange": func(a ...Value) Value {
		return MapDeleteRange(a[0], Range{a[1].Text(), a[2].Text()})
	},
	"OrderedMap!MapRange": func(a ...Value) Value {
		return MapRange(a[0], Range{a[1].Text(), a[2].Text()}, a[3].Int())
	},
	"OrderedMap!MapLoad": func(a ...Value) Value {
		return MapLoad(a[0], Range{a[1].Text(), a[2].Text()}, a[3].Int(), a[4], a[5].Int(), a[6].Int())
	},
	"OrderedMap!MapCount": func(a ...Value) Value {
		return Int(MapCount(a[0], Range{a[1].Text(), a[2].Text()}))
	},
}
