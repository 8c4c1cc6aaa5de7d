//go:build unix

package e2e

import (
	"math/rand/v2"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

// etcd's sort keeps ties in key order only up to 12 keys.
var (
	randomKeys   = []string{"\x00", "a", "a\x00", "a/1", "a/2", "ab", "b", "b\xff", "c", "é", "\xff", "\xff\xff"}
	randomValues = []string{"", "1", "10", "2", "x", "\x00", "\xfe"}
)

// A generator makes requests that meet each other often. It leaves out the differences that
// docs/etcd-api.md lists.
type generator struct {
	*rand.Rand
	revision int64 // the store's
	// A transaction has either deletes without an end or puts that need their key: etcd 3.4 panics on both.
	openDeletes bool
}

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) key() []byte {
	if g.oneIn(150) {
		return nil
	}
	return []byte(randomKeys[g.IntN(len(randomKeys))])
}

func (g generator) value() []byte { return []byte(randomValues[g.IntN(len(randomValues))]) }

// bounds gives one key, or else a prefix, an open range, everything, or any two keys in any order.
func (g generator) bounds(singleShare float64) (key, end []byte) {
	if g.Float64() < singleShare {
		return g.key(), nil
	}
	switch g.IntN(5) {
	case 0:
		return []byte("a"), []byte("b")
	case 1:
		return g.key(), []byte{0}
	case 2:
		return []byte{0}, []byte{0}
	}
	return g.key(), g.key()
}

func (g generator) recentRevision() int64 { return g.revision + 1 - g.Int64N(12) }

func (g generator) filter() int64 {
	switch {
	case g.oneIn(60):
		return -1
	case g.oneIn(8):
		return g.recentRevision()
	}
	return 0
}

func (g generator) op(depth int) *pb.RequestOp {
	if depth == 0 {
		g.openDeletes = g.oneIn(2)
	}
	switch n := g.IntN(20); {
	case n < 6-depth && depth < 3:
		return &pb.RequestOp{Request: &pb.RequestOp_RequestTxn{RequestTxn: g.txn(depth)}}
	case n < 12:
		return &pb.RequestOp{Request: &pb.RequestOp_RequestRange{RequestRange: g.read(depth)}}
	case n < 18:
		return &pb.RequestOp{Request: &pb.RequestOp_RequestPut{RequestPut: g.put(depth)}}
	}
	key, end := g.bounds(0.7)
	if depth > 0 && !g.openDeletes && string(end) == "\x00" {
		end = []byte("\xff")
	}
	request := &pb.DeleteRangeRequest{Key: key, RangeEnd: end, PrevKv: g.oneIn(2)}
	return &pb.RequestOp{Request: &pb.RequestOp_RequestDeleteRange{RequestDeleteRange: request}}
}

func (g generator) read(depth int) *pb.RangeRequest {
	r := &pb.RangeRequest{
		Serializable: g.oneIn(4), KeysOnly: g.oneIn(5), CountOnly: g.oneIn(8),
		MinModRevision: g.filter(), MaxModRevision: g.filter(),
		MinCreateRevision: g.filter(), MaxCreateRevision: g.filter(),
	}
	r.Key, r.RangeEnd = g.bounds(0.25)
	if g.oneIn(2) {
		r.SortTarget = pb.RangeRequest_SortTarget(g.IntN(5))
		r.SortOrder = pb.RangeRequest_SortOrder(g.IntN(3))
	}
	// Given a sort target but no order, etcd 3.4 cuts before it sorts.
	if g.oneIn(2) && (r.SortTarget == pb.RangeRequest_KEY || r.SortOrder != pb.RangeRequest_NONE) {
		r.Limit = g.Int64N(6) - 1
	}
	switch {
	case g.oneIn(40):
		r.Revision = g.revision + 1 + g.Int64N(2)
	case g.oneIn(40):
		r.Revision = -1
	case g.oneIn(10) && depth == 0: // after a write in a transaction it would be an old one
		r.Revision = g.revision
	}
	return r
}

func (g generator) put(depth int) *pb.PutRequest {
	r := &pb.PutRequest{Key: g.key(), PrevKv: g.oneIn(2), IgnoreValue: g.oneIn(12), IgnoreLease: g.oneIn(20)}
	if depth > 0 && g.openDeletes {
		r.IgnoreValue, r.IgnoreLease = false, false
	}
	if !r.IgnoreValue || g.oneIn(5) {
		r.Value = g.value()
	}
	if depth == 0 && !r.IgnoreValue && g.oneIn(25) {
		r.Lease = 7
	}
	return r
}

func (g generator) txn(depth int) *pb.TxnRequest {
	r := &pb.TxnRequest{}
	for range g.IntN(3) {
		r.Compare = append(r.Compare, g.compare())
	}
	for range g.IntN(5) {
		r.Success = append(r.Success, g.op(depth+1))
	}
	for range g.IntN(4) {
		r.Failure = append(r.Failure, g.op(depth+1))
	}
	return r
}

func (g generator) compare() *pb.Compare {
	c := &pb.Compare{Target: pb.Compare_CompareTarget(g.IntN(5)), Result: pb.Compare_CompareResult(g.IntN(4))}
	c.Key, c.RangeEnd = g.bounds(0.7)
	if g.oneIn(5) {
		return c // with no operand, it compares with zero or the empty value
	}
	switch c.Target {
	case pb.Compare_VERSION:
		c.TargetUnion = &pb.Compare_Version{Version: g.Int64N(4)}
	case pb.Compare_CREATE:
		c.TargetUnion = &pb.Compare_CreateRevision{CreateRevision: g.recentRevision()}
	case pb.Compare_MOD:
		c.TargetUnion = &pb.Compare_ModRevision{ModRevision: g.recentRevision()}
	case pb.Compare_VALUE:
		c.TargetUnion = &pb.Compare_Value{Value: g.value()}
	case pb.Compare_LEASE:
		c.TargetUnion = &pb.Compare_Lease{Lease: g.Int64N(3) - 1}
	}
	return c
}
