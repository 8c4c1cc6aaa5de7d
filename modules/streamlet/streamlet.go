// Package streamlet is the module streamlet: it provides TotalOrder, and all of it is in Streamlet.tla and Chain.tla.
package streamlet

//go:generate go run ../../cmd/mpcal-link build --go-only .
