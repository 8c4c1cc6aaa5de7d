package etcdapi

import (
	"fmt"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
)

// noRoom is the store's error for a request that would load too much.
const noRoom = "no room"

var errLoadsTooMuch = status.Errorf(codes.ResourceExhausted, "mpcal-link: the request would load more than %d MiB, and has no effect; "+
	"page with a limit, or narrow the range: a sort, a filter, a compare and prev_kv load all of it", maxLoadBytes>>20)

func replyError(reply core.Value) error {
	switch reason := reply.Field("error").Text(); reason {
	case "":
		return nil
	case noRoom:
		return errLoadsTooMuch
	case kvspec.ReplyLost: // the node caught up from a snapshot that holds the write
		return rpctypes.ErrGRPCTimeout
	case "future revision":
		return rpctypes.ErrGRPCFutureRev
	case "old revision":
		return unsupported(fmt.Sprintf("reading an old revision (the store keeps only the latest, %d)", reply.Field("revision").Int()))
	case "key not found":
		return rpctypes.ErrGRPCKeyNotFound
	default:
		return status.Error(codes.FailedPrecondition, "mpcal-link: "+reason)
	}
}

func rangeResponse(r *pb.RangeRequest, result core.Value, header *pb.ResponseHeader) *pb.RangeResponse {
	return &pb.RangeResponse{
		Header: header,
		Kvs:    keyValues(result, !r.KeysOnly),
		Count:  result.Field("count").Int(),
		More:   result.Field("more").Bool(),
	}
}

func putResponse(result core.Value, header *pb.ResponseHeader) *pb.PutResponse {
	response := &pb.PutResponse{Header: header}
	if previous := keyValues(result, true); len(previous) > 0 {
		response.PrevKv = previous[0]
	}
	return response
}

func deleteResponse(result core.Value, header *pb.ResponseHeader) *pb.DeleteRangeResponse {
	return &pb.DeleteRangeResponse{Header: header, Deleted: result.Field("count").Int(), PrevKvs: keyValues(result, true)}
}

func txnResponse(r *pb.TxnRequest, result core.Value, header *pb.ResponseHeader) *pb.TxnResponse {
	response := &pb.TxnResponse{Header: header, Succeeded: result.Field("succeeded").Bool()}
	branch := r.Failure
	if response.Succeeded {
		branch = r.Success
	}
	results := result.Field("results")
	for i, op := range branch {
		response.Responses = append(response.Responses, opResponse(op, results.At(i)))
	}
	return response
}

// opResponse follows etcd: inside a transaction a header holds just the revision, and that of a
// nested transaction nothing.
func opResponse(op *pb.RequestOp, result core.Value) *pb.ResponseOp {
	header := &pb.ResponseHeader{}
	if op.GetRequestTxn() == nil {
		header.Revision = result.Field("revision").Int()
	}
	response := &pb.ResponseOp{}
	switch op := op.Request.(type) {
	case *pb.RequestOp_RequestRange:
		response.Response = &pb.ResponseOp_ResponseRange{ResponseRange: rangeResponse(op.RequestRange, result, header)}
	case *pb.RequestOp_RequestPut:
		response.Response = &pb.ResponseOp_ResponsePut{ResponsePut: putResponse(result, header)}
	case *pb.RequestOp_RequestDeleteRange:
		response.Response = &pb.ResponseOp_ResponseDeleteRange{ResponseDeleteRange: deleteResponse(result, header)}
	case *pb.RequestOp_RequestTxn:
		response.Response = &pb.ResponseOp_ResponseTxn{ResponseTxn: txnResponse(op.RequestTxn, result, header)}
	}
	return response
}

func keyValues(result core.Value, withValues bool) []*mvccpb.KeyValue {
	pairs := result.Field("pairs")
	kvs := make([]*mvccpb.KeyValue, pairs.Len())
	for i := range kvs {
		pair := pairs.At(i)
		entry := pair.At(1)
		kvs[i] = &mvccpb.KeyValue{
			Key:            []byte(pair.At(0).Text()),
			CreateRevision: entry.Field("create").Int(),
			ModRevision:    entry.Field("mod").Int(),
			Version:        entry.Field("version").Int(),
		}
		if withValues {
			kvs[i].Value = []byte(entry.Field("value").Text())
		}
	}
	return kvs
}
