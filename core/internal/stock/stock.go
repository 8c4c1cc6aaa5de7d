// Package stock is the catalogue of stock resources, and the TLA+ library that models them.
// The resource package has their implementations.
package stock

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/mpcal-link/mpcal-link/proto/contracts"
)

// Every certificate covers the folder tla. A module in reusable is an input only of what names it.
//
//go:embed tla/*.tla reusable/*.tla
var files embed.FS

// MacroModule holds the mapping macros that a spec may use by name.
const MacroModule = "StockMacros"

// BoundsModule holds the definitions by which a model bounds the stock resources.
const BoundsModule = "StockBounds"

// Bounds lists those of them that a configuration may replace.
var Bounds = []string{"LinkCapacity", "LinkMayLose", "TimerMayFire", "MaxRequests", "MaxClients", "RequestBatch", "RequestsFor",
	"ChannelCapacity", "DetectorMayErr"}

// Libraries returns the modules that every spec can use: the stock ones, the contracts and the reusable specs.
func Libraries() []fs.FS { return []fs.FS{folder("tla"), contracts.Files(), folder("reusable")} }

// Reusable returns the text of each reusable spec, by module name.
func Reusable() map[string]string {
	specs, texts := folder("reusable"), map[string]string{}
	names, _ := fs.Glob(specs, "*.tla") // the pattern is a valid one
	for _, name := range names {
		text, _ := fs.ReadFile(specs, name) // embedded files can be read
		texts[strings.TrimSuffix(name, ".tla")] = string(text)
	}
	return texts
}

func folder(name string) fs.FS {
	library, err := fs.Sub(files, name)
	if err != nil {
		panic(err) // the name is a valid one
	}
	return library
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
