package etcdapi

import (
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
)

const (
	maxRequestBytes = 1536 << 10 // etcd's default
	maxTxnOps       = 128        // etcd's default
	// maxOpBytes bounds a request as a value, which is far larger if it nests many tiny operations.
	// It must fit in one event of the link.
	maxOpBytes = 8 << 20
	// maxLoadBytes bounds what one request reads out of the store, as Operations.tla counts it.
	maxLoadBytes = 32 << 20
)

var (
	errUnknownCompare = status.Error(codes.InvalidArgument, "mpcal-link: a compare has an unknown target or result")
	errEmptyOp        = status.Error(codes.InvalidArgument, "mpcal-link: an operation of the transaction is empty")
)

// checkBounds lets a range's bounds be one byte longer than a key, since clients name the
// successor of a key by appending a zero byte.
func checkBounds(key, end []byte) error {
	if len(key) == 0 {
		return rpctypes.ErrGRPCEmptyKey
	}
	limit := kvspec.MaxKeyBytes
	if len(end) > 0 {
		limit++
	}
	if size := max(len(key), len(end)); size > limit {
		return status.Errorf(codes.InvalidArgument, "mpcal-link: key is too long: %d bytes, and the limit is %d", size, kvspec.MaxKeyBytes)
	}
	return nil
}

func checkRange(r *pb.RangeRequest) error {
	_, knownTarget := sortTargets[r.SortTarget]
	_, knownOrder := pb.RangeRequest_SortOrder_name[int32(r.SortOrder)]
	if !knownTarget || !knownOrder {
		return rpctypes.ErrGRPCInvalidSortOption
	}
	return checkBounds(r.Key, r.RangeEnd)
}

func checkPut(r *pb.PutRequest) error {
	switch err := checkBounds(r.Key, nil); {
	case err != nil:
		return err
	case r.IgnoreValue && len(r.Value) > 0:
		return rpctypes.ErrGRPCValueProvided
	case r.IgnoreLease && r.Lease != 0:
		return rpctypes.ErrGRPCLeaseProvided
	case r.Lease != 0:
		return rpctypes.ErrGRPCLeaseNotFound // none is ever granted
	}
	return nil
}

func checkTxn(r *pb.TxnRequest) error {
	if err := checkOps(r, maxTxnOps); err != nil {
		return err
	}
	_, err := txnWrites(r)
	return err
}

// checkOps counts as etcd does: a transaction's longest list uses up part of the allowance, and
// each one nested in it may use the rest.
func checkOps(r *pb.TxnRequest, allowance int) error {
	// An empty list cannot hold a nested transaction, so the allowance also bounds the depth.
	allowance -= max(len(r.Compare), len(r.Success), len(r.Failure))
	if allowance < 0 {
		return rpctypes.ErrGRPCTooManyOps
	}
	for _, c := range r.Compare {
		if err := checkCompare(c); err != nil {
			return err
		}
	}
	for _, op := range slices.Concat(r.Success, r.Failure) {
		if err := checkOp(op, allowance); err != nil {
			return err
		}
	}
	return nil
}

func checkCompare(c *pb.Compare) error {
	_, knownTarget := compareTargets[c.Target]
	_, knownResult := relations[c.Result]
	if !knownTarget || !knownResult {
		return errUnknownCompare
	}
	return checkBounds(c.Key, c.RangeEnd)
}

func checkOp(op *pb.RequestOp, allowance int) error {
	switch op := op.Request.(type) {
	case *pb.RequestOp_RequestRange:
		return checkRange(op.RequestRange)
	case *pb.RequestOp_RequestPut:
		return checkPut(op.RequestPut)
	case *pb.RequestOp_RequestDeleteRange:
		return checkBounds(op.RequestDeleteRange.Key, op.RequestDeleteRange.RangeEnd)
	case *pb.RequestOp_RequestTxn:
		return checkOps(op.RequestTxn, allowance)
	}
	return errEmptyOp
}
