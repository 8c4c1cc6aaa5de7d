// Package etcdapi serves etcd's v3 gRPC API in front of the store.
//
// It holds no store logic. A request is validated, so that nothing is proposed that a replica
// could not apply, then turned into a value for the spec, whose reply is turned back. Its other
// job is to choose errors: clientv3 decides from the status code whether to send a request
// again, and a write that is sent again may be applied twice.
package etcdapi

import (
	"context"
	"net"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"github.com/mpcal-link/mpcal-link/core"
)

const (
	// defaultTimeLimit bounds a request whose client set no deadline. It is etcd's.
	defaultTimeLimit = 7 * time.Second
	// maxMessageBytes leaves room above maxRequestBytes, so that etcd's own error is the usual one.
	maxMessageBytes = 4 << 20
	// A fixed window spares the pings with which gRPC would estimate one.
	windowBytes = 4 << 20
	// Workers keep their grown stacks between requests. gRPC starts a goroutine when all are busy.
	streamWorkers = 256
	// minPingInterval is etcd's. gRPC's default drops clients that ping more often than every 5 minutes.
	minPingInterval = 5 * time.Second
)

// A Node is the store as one node offers it.
type Node struct {
	// Call gives a request to the spec and waits for its reply. After an error the request
	// may or may not take effect.
	Call func(ctx context.Context, request core.Value) (core.Value, error)

	ID        int
	Cluster   uint64
	Addresses []string // where each node serves this API; the first is node 1's
	Dir       string   // holds the store's files

	// Leader and Term are advisory. The leader is 0 when there is none, or none is known.
	Leader, Term func() uint64
}

// Server answers etcd's clients on one node.
type Server struct {
	pb.UnimplementedKVServer
	pb.UnimplementedClusterServer
	pb.UnimplementedMaintenanceServer

	node      Node
	timeLimit time.Duration
	backlog   backlog
}

// NewServer makes the server of a node.
func NewServer(node Node) *Server {
	s := &Server{node: node, timeLimit: defaultTimeLimit}
	s.backlog.awaitMajority = func() {
		// With no deadline, this ends only with a reply.
		_, _ = node.Call(context.Background(), requestShape.Record(kindRead, core.Int(int64(emptyRead.Size())), emptyRead))
	}
	return s
}

// Serve answers clients on the listener until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := grpc.NewServer(
		grpc.MaxRecvMsgSize(maxMessageBytes),
		grpc.StaticStreamWindowSize(windowBytes),
		grpc.StaticConnWindowSize(windowBytes),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: minPingInterval, PermitWithoutStream: true}),
		grpc.UnknownServiceHandler(refuseCall),
	)
	server.RegisterService(only(pb.KV_ServiceDesc, "Range", "Put", "DeleteRange", "Txn"), s)
	server.RegisterService(only(pb.Cluster_ServiceDesc, "MemberList"), s)
	server.RegisterService(only(pb.Maintenance_ServiceDesc, "Status", "Alarm"), s)

	defer server.Stop()
	defer context.AfterFunc(ctx, server.Stop)()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// Probe succeeds if the node can answer a linearizable read.
func (s *Server) Probe(ctx context.Context) error {
	_, _, err := s.call(ctx, kindRead, emptyRead)
	return err
}

// call runs an operation and returns its result, with the header of the response.
func (s *Server) call(ctx context.Context, kind, op core.Value) (core.Value, *pb.ResponseHeader, error) {
	size := op.Size()
	if size > maxOpBytes {
		return core.Value{}, nil, rpctypes.ErrGRPCRequestTooLarge
	}
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.timeLimit)
		defer cancel()
	}
	reply, err := s.handOver(ctx, kind, size, op)
	if err != nil {
		// Never the context's own error: clientv3 sends a write again on DeadlineExceeded or Canceled.
		return core.Value{}, nil, rpctypes.ErrGRPCTimeout
	}
	if err := replyError(reply); err != nil {
		return core.Value{}, nil, err
	}
	return reply.Field("result"), &pb.ResponseHeader{
		ClusterId: s.node.Cluster,
		MemberId:  uint64(s.node.ID),
		Revision:  reply.Field("revision").Int(),
		RaftTerm:  s.node.Term(),
	}, nil
}

func (s *Server) handOver(ctx context.Context, kind core.Value, size int, op core.Value) (core.Value, error) {
	request := requestShape.Record(kind, core.Int(int64(size)), op)
	if kind.Text() == kindLocal.Text() {
		return s.node.Call(ctx, request)
	}
	if err := s.backlog.awaitRoom(ctx); err != nil {
		return core.Value{}, err
	}
	reply, err := s.node.Call(ctx, request)
	if err != nil {
		s.backlog.abandon(size)
	}
	return reply, err
}
