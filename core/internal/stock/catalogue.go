package stock

import "slices"

// Kind is a stock resource, by its name in a manifest.
type Kind string

// The stock resources.
const (
	LossyLink       Kind = "lossy-link"
	FIFOLink        Kind = "fifo-link"
	ReliableLink    Kind = "reliable-link"
	InboxLength     Kind = "inbox-length"
	Channel         Kind = "channel"
	Port            Kind = "port"
	ClientRequests  Kind = "client-requests"
	Timer           Kind = "timer"
	Detector        Kind = "failure-detector"
	PerfectDetector Kind = "perfect-failure-detector"
	SharedVariable  Kind = "shared-variable"
	DurableVariable Kind = "durable-variable"
	DurableLog      Kind = "durable-log"
	DurableMap      Kind = "durable-map"
	LazyVariable    Kind = "lazy-variable"
	LazyMap         Kind = "lazy-map"
	Snapshot        Kind = "snapshot"
	DurableBlob     Kind = "durable-blob"
	Generation      Kind = "generation"
	File            Kind = "file"
	Own             Kind = "own" // the user's Go, under the user's macro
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

// Reach says what the first index of a global may be.
type Reach int

// The reaches.
const (
	OwnNode     Reach = iota // the number of the node that the process runs on
	SendsAround              // that in a read, and any node in a write
	Anywhere
)

// Traits describe a stock resource.
type Traits struct {
	Kind     Kind
	Macro    string // in MacroModule; "" for a plain variable, and where the manifest decides the macro
	Survival Survival
	// AtCrash, if set, names an operator of MacroModule that replaces Survival in a model. Given the value of the whole
	// variable and a node, it yields the set of values that the variable may have after that node crashes.
	AtCrash string
	// Invariant, if set, names an operator of MacroModule that must hold of the whole variable's value.
	Invariant string
	// GlobalHoles and PrivateHoles list how many indices a parameter may have, when the instance
	// passes it a global and when it passes an expression.
	GlobalHoles, PrivateHoles []int
	Reach                     Reach
	ReadOnly                  bool
	StartsAs                  string   // Empty, EmptyText or Zero if its variable must start so
	Options                   []string // the keys that its binding may have
	Variable                  bool     // it is a variable, log or map
	Stored                    bool     // it needs the module's store
	Networked                 bool     // it talks to itself on other nodes
	Supplier                  string   // the contract by which a module can stand behind it, if any
}

// What a variable may have to start as.
const (
	Empty     = "<<>>"
	EmptyText = `""`
	Zero      = "0"
)

// ForgetsArrivals is the AtCrash of a FIFOLink whose inbox is counted. A message that was counted cannot have
// been lost in the sending, which is how the macro explains every other loss.
const ForgetsArrivals = "ArrivalsForgotten"

var catalogue = []Traits{
	{Kind: LossyLink, Macro: "LossyLink", GlobalHoles: []int{1}, Reach: SendsAround, StartsAs: Empty, Networked: true},
	{Kind: FIFOLink, Macro: "FifoLink", GlobalHoles: []int{1}, Reach: SendsAround, StartsAs: Empty, Networked: true},
	{Kind: ReliableLink, Macro: "ReliableLink", GlobalHoles: []int{1}, Reach: SendsAround, StartsAs: Empty,
		Options: []string{"requires"}, Stored: true, Supplier: "ReliableLink", Networked: true},
	{Kind: InboxLength, Macro: "InboxLength", GlobalHoles: []int{1}, ReadOnly: true},
	{Kind: Channel, Macro: "Channel", Survival: Reset, GlobalHoles: []int{1}, PrivateHoles: []int{0}, StartsAs: Empty},
	{Kind: Port, Macro: "Port", GlobalHoles: []int{1}, StartsAs: Empty, Options: []string{"provides", "requires"}},
	{Kind: ClientRequests, Macro: "ClientRequests", GlobalHoles: []int{0}, StartsAs: Empty,
		Options: []string{"listener", "frontend", "try", "also", "accepts", "probe"}},
	{Kind: Timer, Macro: "Timer", GlobalHoles: []int{0, 1, 2}, PrivateHoles: []int{0, 1, 2}, Reach: Anywhere,
		Options: []string{"period", "jitter", "backoff"}},
	{Kind: Detector, Macro: "FailureDetector", GlobalHoles: []int{1}, PrivateHoles: []int{1}, Reach: Anywhere, ReadOnly: true,
		Options: []string{"period", "timeout"}, Networked: true},
	{Kind: PerfectDetector, Macro: "PerfectFailureDetector", AtCrash: "DeathNoted", GlobalHoles: []int{1}, Reach: Anywhere,
		ReadOnly: true, StartsAs: Empty, Options: []string{"period"}, Stored: true, Networked: true},
	variable(SharedVariable, Reset, ""),
	variable(DurableVariable, Durable, ""),
	variable(DurableLog, Durable, Empty),
	variable(DurableMap, Durable, Empty),
	variable(LazyVariable, Lazy, ""),
	variable(LazyMap, Lazy, Empty),
	{Kind: Snapshot, Survival: Reset, PrivateHoles: []int{0}, StartsAs: Empty, Options: []string{"of"}, Stored: true},
	{Kind: DurableBlob, Macro: "DurableBlob", Survival: Durable, GlobalHoles: []int{1}, StartsAs: Empty, Stored: true, Networked: true},
	{Kind: Generation, Macro: "Generation", PrivateHoles: []int{0}, ReadOnly: true, StartsAs: Zero},
	{Kind: File, Macro: "File", Survival: Durable, GlobalHoles: []int{1, 2}, PrivateHoles: []int{0, 1}, StartsAs: EmptyText, Stored: true},
	{Kind: Own, GlobalHoles: []int{0, 1, 2}, PrivateHoles: []int{0, 1, 2}, Reach: Anywhere, Options: []string{"macro", "open", "crash"}},
}

func variable(kind Kind, survival Survival, startsAs string) Traits {
	return Traits{Kind: kind, Survival: survival, GlobalHoles: []int{1}, PrivateHoles: []int{0}, StartsAs: startsAs,
		Variable: true, Stored: survival != Reset}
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
