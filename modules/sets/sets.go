// Package sets is the module sets: it requires MergedView, and serves sets and counters over Redis's protocol.
// The module is Sets.tla and Commands.tla. The Go beside them only turns commands into values and back.
package sets

//go:generate go run ../../cmd/mpcal-link build --go-only .
