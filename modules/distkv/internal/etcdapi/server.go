// Package etcdapi serves etcd's v3 gRPC API in front of the store.
//
// It holds no store logic. A request is validated, so that nothing is proposed that a replica
// could not apply, then turned into a value for the spec, whose reply is turned back. Its other
// job is to choose errors: clientv3 decides from the status code whether to send a request
// again, and a write that is sent again may be applied twice.
package etcdapi

import (
	"context"
	"errors"
	"net"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/keepalive"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
	"github.com/mpcal-link/mpcal-link/modules/internal/ration"
)

const (
	// defaultTimeLimit bounds a request whose client set no deadline. It is etcd's.
	defaultTimeLimit = 7 * time.Second
	// maxMessageBytes leaves room above maxRequestBytes, so that etcd's own error is the usual one.
	maxMessageBytes = 4 << 20
	// A fixed window spares the pings with which gRPC would estimate one.
	windowBytes = 4 << 20
	// A stream's own window is gRPC's least. It widens that once the request is being read.
	streamWindowBytes = 64 << 10
	maxHeaderBytes    = 16 << 10
	handshakeLimit    = 10 * time.Second
	// Workers keep their grown stacks between requests. gRPC starts a goroutine when all are busy.
	streamWorkers = 256
	// minPingInterval is etcd's. gRPC's default drops clients that ping more often than every 5 minutes.
	minPingInterval = 5 * time.Second
)

// A Node is the store as one node offers it.
type Node struct {
	// Call gives a request to the spec and waits for its reply. After an error other than
	// core.ErrBusy, the request may or may not take effect.
	Call func(ctx context.Context, request core.Value) (core.Value, error)

	// DiskFull refuses the requests that add data.
	DiskFull func() bool

	ID        int
	Cluster   uint64
	Addresses []string // where each node serves this API; the first is node 1's
	TLS       bool     // whether they serve it over TLS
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
	meter     *ration.Meter
	inFlight  *semaphore.Weighted
}

// NewServer makes the server of a node.
func NewServer(node Node) *Server {
	s := &Server{node: node, timeLimit: defaultTimeLimit, meter: ration.NewMeter(), inFlight: semaphore.NewWeighted(maxInFlight)}
	s.backlog.awaitMajority = func() {
		// With no deadline, this ends with a reply, or when the node is so busy that it refuses others too.
		_, _ = node.Call(context.Background(), kvspec.Request(kvspec.Read, emptyRead.Size(), emptyRead))
	}
	return s
}

// Serve answers clients on the listener until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := grpc.NewServer(
		grpc.MaxRecvMsgSize(maxMessageBytes),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.MaxConcurrentStreams(maxInFlightPerConnection),
		grpc.ConnectionTimeout(handshakeLimit),
		grpc.ForceServerCodecV2(encodedReplies{encoding.GetCodecV2(proto.Name)}),
		grpc.StaticStreamWindowSize(streamWindowBytes),
		grpc.StaticConnWindowSize(windowBytes),
		grpc.NumStreamWorkers(streamWorkers),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: minPingInterval, PermitWithoutStream: true}),
		grpc.UnknownServiceHandler(refuseCall),
	)
	server.RegisterService(s.metered(only(pb.KV_ServiceDesc, "Range", "Put", "DeleteRange", "Txn")), s)
	server.RegisterService(s.metered(only(pb.Cluster_ServiceDesc, "MemberList")), s)
	server.RegisterService(s.metered(only(pb.Maintenance_ServiceDesc, "Status", "Alarm")), s)

	defer server.Stop()
	defer context.AfterFunc(ctx, server.Stop)()
	if err := server.Serve(meteredListener{listener, s.meter}); ctx.Err() == nil {
		return err
	}
	return nil
}

// Probe succeeds if the node can answer a linearizable read.
func (s *Server) Probe(ctx context.Context) error {
	_, _, err := s.call(ctx, kvspec.Read, emptyRead)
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
	reply, err := s.handOverWithRoom(ctx, kind, size, op)
	if errors.Is(err, core.ErrBusy) {
		return core.Value{}, nil, rpctypes.ErrGRPCRequestTooManyRequests
	}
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

// handOverWithRoom lets an operation load little at first, and more of the node's room each time that the store finds
// it too little. Such a try changes nothing, so a write is still applied once.
func (s *Server) handOverWithRoom(ctx context.Context, kind core.Value, size int, op core.Value) (reply core.Value, err error) {
	x, fromClient := ctx.Value(exchangeKey{}).(*exchange)
	if !fromClient || !loads(op) {
		return s.handOver(ctx, kind, size, op)
	}
	for _, bytes := range ration.Rooms(size, maxLoadBytes) {
		x.room.Return()
		if x.room, err = x.conn.Load(ctx, bytes); err != nil {
			return reply, err
		}
		bounded := withinShape.Record(typeWithin, core.Int(int64(bytes)), op)
		if bytes <= ration.FreeBytes {
			reply, err = s.handOver(ctx, kind, size, bounded)
		} else {
			reply, err = s.handOverLarge(ctx, kind, size, bounded, &x.room)
		}
		if err != nil || reply.Field("error").Text() != noRoom {
			break
		}
	}
	return reply, err
}

// handOverLarge takes over room if the client gives up, since the store will load as much all the same.
func (s *Server) handOverLarge(ctx context.Context, kind core.Value, size int, op core.Value, room *ration.Share) (core.Value, error) {
	if kind.Text() != kvspec.Local.Text() {
		if err := s.backlog.awaitRoom(ctx, size); err != nil {
			return core.Value{}, err
		}
	}
	var reply core.Value
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		reply, err = s.node.Call(context.WithoutCancel(ctx), kvspec.Request(kind, size, op))
	}()
	select {
	case <-done:
		return reply, err
	case <-ctx.Done():
		if kind.Text() != kvspec.Local.Text() {
			s.backlog.abandon(size)
		}
		room.ReturnAfter(done)
		return core.Value{}, ctx.Err()
	}
}

func (s *Server) handOver(ctx context.Context, kind core.Value, size int, op core.Value) (core.Value, error) {
	if kind.Text() == kvspec.Local.Text() {
		return s.node.Call(ctx, kvspec.Request(kind, size, op))
	}
	if err := s.backlog.awaitRoom(ctx, size); err != nil {
		return core.Value{}, err
	}
	reply, err := s.node.Call(ctx, kvspec.Request(kind, size, op))
	if err != nil && !errors.Is(err, core.ErrBusy) {
		s.backlog.abandon(size)
	}
	return reply, err
}
