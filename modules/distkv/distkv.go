// Package distkv is the module kv: a key-value store that requires TotalOrder and serves etcd's v3 API.
// The store is KV.tla and Operations.tla. The Go beside them only turns requests into values and back.
package distkv

//go:generate go run ../../cmd/mpcal-link build --go-only .
