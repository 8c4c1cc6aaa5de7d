package etcdapi

import (
	"context"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
)

// Range reads keys.
func (s *Server) Range(ctx context.Context, r *pb.RangeRequest) (*pb.RangeResponse, error) {
	if err := checkRange(r); err != nil {
		return nil, err
	}
	kind := kvspec.Read
	if r.Serializable {
		kind = kvspec.Local
	}
	result, header, err := s.submit(ctx, r, kind, rangeOp(r))
	if err != nil {
		return nil, err
	}
	return rangeResponse(r, result, header), nil
}

// Put writes a key.
func (s *Server) Put(ctx context.Context, r *pb.PutRequest) (*pb.PutResponse, error) {
	if err := checkPut(r); err != nil {
		return nil, err
	}
	if s.node.DiskFull() {
		return nil, rpctypes.ErrGRPCNoSpace
	}
	result, header, err := s.submit(ctx, r, kvspec.Write, putOp(r))
	if err != nil {
		return nil, err
	}
	return putResponse(result, header), nil
}

// DeleteRange deletes keys.
func (s *Server) DeleteRange(ctx context.Context, r *pb.DeleteRangeRequest) (*pb.DeleteRangeResponse, error) {
	if err := checkBounds(r.Key, r.RangeEnd); err != nil {
		return nil, err
	}
	result, header, err := s.submit(ctx, r, kvspec.Write, deleteOp(r))
	if err != nil {
		return nil, err
	}
	return deleteResponse(result, header), nil
}

// Txn runs a transaction.
func (s *Server) Txn(ctx context.Context, r *pb.TxnRequest) (*pb.TxnResponse, error) {
	if err := checkTxn(r); err != nil {
		return nil, err
	}
	if s.node.DiskFull() && puts(r) {
		return nil, rpctypes.ErrGRPCNoSpace
	}
	result, header, err := s.submit(ctx, r, txnKind(r), txnOp(r))
	if err != nil {
		return nil, err
	}
	return txnResponse(r, result, header), nil
}

func (s *Server) submit(ctx context.Context, request proto.Message, kind, op core.Value) (core.Value, *pb.ResponseHeader, error) {
	if proto.Size(request) > maxRequestBytes {
		return core.Value{}, nil, rpctypes.ErrGRPCRequestTooLarge
	}
	return s.call(ctx, kind, op)
}
