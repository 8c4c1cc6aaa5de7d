// Package distkv is the module kv: a key-value store that requires TotalOrder and serves etcd's v3 API and Redis's.
// The store is KV.tla and the modules that it extends. The Go beside them only turns requests into values and back.
package distkv

//go:generate go run ../../cmd/mpcal-link build --go-only .
