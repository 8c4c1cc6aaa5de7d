package etcdapi

import (
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
)

// The records that the spec takes.
var (
	withinShape = core.NewShape("type", "room", "op")
	rangeShape  = core.NewShape("type", "lo", "hi", "limit", "revision", "countOnly", "keysOnly",
		"sortBy", "descending", "minMod", "maxMod", "minCreate", "maxCreate")
	putShape     = core.NewShape("type", "key", "value", "prevKV", "ignoreValue", "mustExist")
	deleteShape  = core.NewShape("type", "lo", "hi", "prevKV")
	txnShape     = core.NewShape("type", "compares", "success", "failure")
	compareShape = core.NewShape("lo", "hi", "target", "relation", "operand")
)

var (
	typeWithin = core.String("within")
	typeRange  = core.String("range")
	typePut    = core.String("put")
	typeDelete = core.String("delete")
	typeTxn    = core.String("txn")

	unbounded = core.String("")

	sortTargets = map[pb.RangeRequest_SortTarget]core.Value{
		pb.RangeRequest_KEY:     core.String("key"),
		pb.RangeRequest_VERSION: core.String("version"),
		pb.RangeRequest_CREATE:  core.String("create"),
		pb.RangeRequest_MOD:     core.String("mod"),
		pb.RangeRequest_VALUE:   core.String("value"),
	}
	compareTargets = map[pb.Compare_CompareTarget]core.Value{
		pb.Compare_VERSION: core.String("version"),
		pb.Compare_CREATE:  core.String("create"),
		pb.Compare_MOD:     core.String("mod"),
		pb.Compare_VALUE:   core.String("value"),
		pb.Compare_LEASE:   core.String("lease"),
	}
	relations = map[pb.Compare_CompareResult]core.Value{
		pb.Compare_EQUAL:     core.String("="),
		pb.Compare_NOT_EQUAL: core.String("!="),
		pb.Compare_LESS:      core.String("<"),
		pb.Compare_GREATER:   core.String(">"),
	}
)

// emptyRead reads nothing but the revision.
var emptyRead = rangeOp(&pb.RangeRequest{Key: []byte("health"), RangeEnd: []byte("health"), CountOnly: true})

// loads reports whether an operation may read values out of the store.
func loads(op core.Value) bool {
	switch op.Field("type").Text() {
	case typeRange.Text():
		return !op.Field("countOnly").Bool()
	case typePut.Text():
		return op.Field("prevKV").Bool() || op.Field("ignoreValue").Bool()
	case typeDelete.Text():
		return op.Field("prevKV").Bool()
	}
	return true
}

// bounds turns etcd's key and range end into the half-open range [lo, hi).
func bounds(key, end []byte) (lo, hi core.Value) {
	switch {
	case len(end) == 0:
		next := string(key) + "\x00"
		return core.String(next[:len(key)]), core.String(next)
	case string(end) == "\x00":
		return core.String(string(key)), unbounded
	}
	return core.String(string(key)), core.String(max(string(key), string(end)))
}

func rangeOp(r *pb.RangeRequest) core.Value {
	lo, hi := bounds(r.Key, r.RangeEnd)
	return rangeShape.Record(typeRange, lo, hi,
		core.Int(max(r.Limit, 0)), core.Int(max(r.Revision, 0)),
		core.Bool(r.CountOnly), core.Bool(r.KeysOnly),
		sortTargets[r.SortTarget], core.Bool(r.SortOrder == pb.RangeRequest_DESCEND),
		core.Int(r.MinModRevision), core.Int(r.MaxModRevision),
		core.Int(r.MinCreateRevision), core.Int(r.MaxCreateRevision))
}

func putOp(r *pb.PutRequest) core.Value {
	return putShape.Record(typePut, core.String(string(r.Key)), core.String(string(r.Value)),
		core.Bool(r.PrevKv), core.Bool(r.IgnoreValue), core.Bool(r.IgnoreValue || r.IgnoreLease))
}

func deleteOp(r *pb.DeleteRangeRequest) core.Value {
	lo, hi := bounds(r.Key, r.RangeEnd)
	return deleteShape.Record(typeDelete, lo, hi, core.Bool(r.PrevKv))
}

func txnOp(r *pb.TxnRequest) core.Value {
	return txnShape.Record(typeTxn, kvspec.TupleOf(r.Compare, comparison), kvspec.TupleOf(r.Success, anyOp), kvspec.TupleOf(r.Failure, anyOp))
}

func anyOp(op *pb.RequestOp) core.Value {
	switch op := op.Request.(type) {
	case *pb.RequestOp_RequestRange:
		return rangeOp(op.RequestRange)
	case *pb.RequestOp_RequestPut:
		return putOp(op.RequestPut)
	case *pb.RequestOp_RequestDeleteRange:
		return deleteOp(op.RequestDeleteRange)
	}
	return txnOp(op.GetRequestTxn())
}

func comparison(c *pb.Compare) core.Value {
	var operand core.Value
	switch c.Target {
	case pb.Compare_VERSION:
		operand = core.Int(c.GetVersion())
	case pb.Compare_CREATE:
		operand = core.Int(c.GetCreateRevision())
	case pb.Compare_MOD:
		operand = core.Int(c.GetModRevision())
	case pb.Compare_VALUE:
		operand = core.String(string(c.GetValue()))
	case pb.Compare_LEASE:
		operand = core.Int(c.GetLease())
	}
	lo, hi := bounds(c.Key, c.RangeEnd)
	return compareShape.Record(lo, hi, compareTargets[c.Target], relations[c.Result], operand)
}

// puts reports whether any branch of a transaction has a Put.
func puts(r *pb.TxnRequest) bool {
	return r != nil && slices.ContainsFunc(slices.Concat(r.Success, r.Failure), func(op *pb.RequestOp) bool {
		return op.GetRequestPut() != nil || puts(op.GetRequestTxn())
	})
}

// txnKind is local only if the transaction has reads and all ask for it. One with nothing but
// compares has no way to ask, so it stays linearizable.
func txnKind(r *pb.TxnRequest) core.Value {
	var writes, linearizable, serializable bool
	var visit func(*pb.TxnRequest)
	visit = func(r *pb.TxnRequest) {
		for _, op := range slices.Concat(r.Success, r.Failure) {
			switch read, nested := op.GetRequestRange(), op.GetRequestTxn(); {
			case nested != nil:
				visit(nested)
			case read == nil:
				writes = true
			case read.Serializable:
				serializable = true
			default:
				linearizable = true
			}
		}
	}
	visit(r)
	switch {
	case writes:
		return kvspec.Write
	case serializable && !linearizable:
		return kvspec.Local
	}
	return kvspec.Read
}
