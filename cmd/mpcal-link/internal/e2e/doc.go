// Package e2e tests the product from outside: it builds the mpcal-link binary, starts clusters
// with `compose`, talks to them with etcd's own clients, and kills or freezes their processes.
//
// Tests that need etcd or etcdctl skip when it is not on PATH, unless MPCAL_LINK_REQUIRE_ETCD=1.
// MPCAL_LINK_BINARY names a binary to test in place of a fresh build. Timings are benchmarks:
//
//	go test -run '^$' -bench . ./cmd/mpcal-link/internal/e2e
package e2e
