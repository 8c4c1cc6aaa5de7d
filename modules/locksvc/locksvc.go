// Package locksvc is the module lock: a lock service that requires TotalOrder and serves JSON over HTTP.
// The service is Lock.tla and Claims.tla. The Go beside them turns requests into values and back, and is its clock.
package locksvc

//go:generate go run ../../cmd/mpcal-link build --go-only .
