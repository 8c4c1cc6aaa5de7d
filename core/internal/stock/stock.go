// Package stock is the catalogue of stock resources, and the TLA+ library that models them.
// The resource package has their implementations.
package stock

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/proto/contracts"
)

//go:embed tla/*.tla
var files embed.FS

// MacroModule holds the mapping macros that a spec may use by name.
const MacroModule = "StockMacros"

// BoundsModule holds the definitions by which a model bounds the stock resources.
const BoundsModule = "StockBounds"

// Bounds lists those of them that a configuration may replace.
var Bounds = []string{"LinkCapacity", "LinkMayLose", "TimerMayFire", "MaxRequests", "MaxClients", "RequestBatch", "RequestsFor"}

// Libraries returns the modules that every spec can use: the stock ones and the contracts.
func Libraries() []fs.FS {
	library, err := fs.Sub(files, "tla")
	if err != nil {
		panic(err) // the name is a valid one
	}
	return []fs.FS{library, contracts.Files()}
}

// ContractFile returns the text of a built-in contract's .tla or .cfg file, if there is one of that name.
func ContractFile(name string) (string, bool) {
	text, err := fs.ReadFile(contracts.Files(), name)
	return string(text), err == nil
}

// Contracts lists the built-in contracts.
func Contracts() []string {
	names, _ := fs.Glob(contracts.Files(), "*.tla") // the pattern is a valid one
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".tla")
	}
	return names
}

// Kind is a stock resource, by its name in a manifest.
type Kind string

// The stock resources.
const (
	FIFOLink        Kind = "fifo-link"
	Port            Kind = "port"
	ClientRequests  Kind = "client-requests"
	Timer           Kind = "timer"
	SharedVariable  Kind = "shared-variable"
	DurableVariable Kind = "durable-variable"
	DurableLog      Kind = "durable-log"
	DurableMap      Kind = "durable-map"
	LazyVariable    Kind = "lazy-variable"
	LazyMap         Kind = "lazy-map"
)

// Survival is what a crash leaves of a resource.
type Survival int

// The ways to survive.
const (
	Outside Survival = iota // it is not part of the node
	Reset                   // it starts afresh
	Durable                 // it keeps every write
	Lazy                    // it goes back to some earlier step, with the node's other lazy resources
)

// Traits describe a stock resource.
type Traits struct {
	Kind     Kind
	Macro    string // "" if it is modelled as a plain variable
	Survival Survival
	// AtCrash, if set, names an operator of MacroModule that replaces Survival in a model. Given the value of the whole
	// variable and a node, it yields the set of values that the variable may have after that node crashes.
	AtCrash string
	// Invariant, if set, names an operator of MacroModule that must hold of the whole variable's value.
	Invariant string
	// GlobalHoles and PrivateHoles list how many indices a parameter may have, when the instance
	// passes it a global and when it passes an expression.
	GlobalHoles, PrivateHoles []int
	StartsEmpty               bool     // its variable must start as <<>>
	Options                   []string // the keys that its binding may have
}

var catalogue = []Traits{
	{Kind: FIFOLink, Macro: "FifoLink", GlobalHoles: []int{1}, StartsEmpty: true},
	{Kind: Port, Macro: "Port", GlobalHoles: []int{1}, StartsEmpty: true, Options: []string{"provides", "requires"}},
	{Kind: ClientRequests, Macro: "ClientRequests", GlobalHoles: []int{0}, StartsEmpty: true,
		Options: []string{"listener", "frontend", "try"}},
	{Kind: Timer, Macro: "Timer", GlobalHoles: []int{0, 1, 2}, PrivateHoles: []int{0, 1, 2}, Options: []string{"period", "jitter", "backoff"}},
	variable(SharedVariable, Reset, false),
	variable(DurableVariable, Durable, false),
	variable(DurableLog, Durable, true),
	variable(DurableMap, Durable, true),
	variable(LazyVariable, Lazy, false),
	variable(LazyMap, Lazy, true),
}

func variable(kind Kind, survival Survival, startsEmpty bool) Traits {
	return Traits{Kind: kind, Survival: survival, GlobalHoles: []int{1}, PrivateHoles: []int{0}, StartsEmpty: startsEmpty}
}

// Find returns the traits of a stock resource, if there is one of that kind.
func Find(kind Kind) (Traits, bool) {
	i := slices.IndexFunc(catalogue, func(t Traits) bool { return t.Kind == kind })
	if i < 0 {
		return Traits{}, false
	}
	return catalogue[i], true
}

// Names lists the stock resources.
func Names() []string {
	var names []string
	for _, traits := range catalogue {
		names = append(names, string(traits.Kind))
	}
	return names
}
