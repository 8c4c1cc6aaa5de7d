// Package stock is the catalogue of stock resources, and the TLA+ library that models them.
// The resource package has their implementations.
package stock

import (
	"embed"
	"io/fs"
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
var Bounds = []string{"LinkCapacity", "LinkMayLose", "TimerMayFire", "MaxRequests", "MaxClients", "RequestBatch", "RequestsFor",
	"ChannelCapacity", "DetectorMayErr"}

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
