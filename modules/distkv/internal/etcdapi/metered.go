package etcdapi

import (
	"context"
	"net"
	"runtime"
	"sync"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/peer"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/modules/internal/ration"
)

// gRPC by itself reads every request that comes, and queues every reply however slowly the client reads.
// Here a request is in flight from its first byte until the last of its reply has left.
const (
	maxInFlight              = 4096
	maxInFlightPerConnection = 1024 // a client keeps any more to itself
	// leastPooledBytes is the smallest buffer whose end gRPC reports.
	leastPooledBytes = 1025
)

type meteredListener struct {
	net.Listener
	meter *ration.Meter
}

func (l meteredListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &connection{Conn: l.meter.Watch(conn), Addr: conn.RemoteAddr()}, nil
}

// A connection is its own remote address, which is all of it that gRPC shows to a handler.
type connection struct {
	*ration.Conn
	net.Addr
	reading sync.Mutex
}

func (c *connection) RemoteAddr() net.Addr { return c }

// receive reads one request at a time. The others get no further than their streams' windows.
func (c *connection) receive(decode func(any) error, request any) error {
	c.reading.Lock()
	defer c.reading.Unlock()
	c.Receiving()
	err := decode(request)
	room, _ := c.Received()
	room.Return()
	return err
}

// An exchange is a request in flight. Its handler finds it under exchangeKey.
type exchange struct {
	conn *connection
	room ration.Share // for what it loads
}

type exchangeKey struct{}

func (s *Server) metered(service *grpc.ServiceDesc) *grpc.ServiceDesc {
	for i, method := range service.Methods {
		service.Methods[i].Handler = func(server any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			client, _ := peer.FromContext(ctx)
			x := &exchange{conn: client.Addr.(*connection)}
			if !s.inFlight.TryAcquire(1) {
				s.meter.Sweep(x.conn.Conn)
				return nil, rpctypes.ErrGRPCRequestTooManyRequests
			}
			end := func() {
				x.room.Return()
				s.inFlight.Release(1)
			}
			receive := func(request any) error { return x.conn.receive(decode, request) }
			response, err := method.Handler(server, context.WithValue(ctx, exchangeKey{}, x), receive, nil)
			if err != nil {
				end()
				return nil, err
			}
			return x.conn.encode(response.(proto.Message), end)
		}
	}
	return service
}

// encode calls end once gRPC has no more use for the reply.
func (c *connection) encode(response proto.Message, end func()) (mem.BufferSlice, error) {
	c.Sending()
	sent := sync.OnceFunc(func() {
		c.Sent()
		end()
	})
	stop := context.AfterFunc(c.Open, sent)
	pool := &replyPool{BufferPool: mem.DefaultBufferPool(), freed: func() {
		stop()
		sent()
	}}
	// gRPC drops a reply without freeing it if the stream ends at that very moment.
	pool.backstop = runtime.AddCleanup(pool, func(freed func()) { freed() }, pool.freed)

	buffer := pool.Get(max(proto.Size(response), leastPooledBytes))
	encoded, err := proto.MarshalOptions{UseCachedSize: true}.MarshalAppend((*buffer)[:0], response)
	if err != nil {
		pool.Put(buffer)
		return nil, err
	}
	*buffer = encoded
	return mem.BufferSlice{mem.NewBuffer(buffer, pool)}, nil
}

// A replyPool lends one buffer, and hears when it is freed.
type replyPool struct {
	mem.BufferPool
	freed    func()
	backstop runtime.Cleanup
}

func (p *replyPool) Put(buffer *[]byte) {
	p.backstop.Stop()
	p.freed()
	if cap(*buffer) <= ration.FreeBytes { // larger ones would pile up
		p.BufferPool.Put(buffer)
	}
}

// encodedReplies passes on what encode made.
type encodedReplies struct{ encoding.CodecV2 }

func (encodedReplies) Marshal(reply any) (mem.BufferSlice, error) {
	return reply.(mem.BufferSlice), nil
}
