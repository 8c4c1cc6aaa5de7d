// Package crdt is the module crdt: it provides MergedView, and all of it is in CRDT.tla and Cells.tla.
package crdt

//go:generate go run ../../cmd/mpcal-link build --go-only .
