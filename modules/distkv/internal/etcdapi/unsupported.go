package etcdapi

import (
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// features names what a call belongs to, by the start of its full method name.
var features = []struct{ prefix, name string }{
	{"/etcdserverpb.Watch/", "watch"},
	{"/etcdserverpb.Lease/", "the lease API"},
	{"/etcdserverpb.Auth/", "authentication"},
	{"/etcdserverpb.Cluster/", "membership change"},
	{"/etcdserverpb.KV/Compact", "compaction"},
}

// unsupported uses a code on which clientv3 gives up; it retries a watch for ever on Unavailable or Internal.
func unsupported(feature string) error {
	return status.Errorf(codes.Unimplemented, "mpcal-link: %s is not supported", feature)
}

// refuseCall answers every method that is not registered, including those of later etcd releases.
func refuseCall(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	for _, feature := range features {
		if strings.HasPrefix(method, feature.prefix) {
			return unsupported(feature.name)
		}
	}
	return unsupported(strings.TrimPrefix(method, "/"))
}

// only cuts a service down to some unary methods, which leaves the rest to refuseCall.
func only(service grpc.ServiceDesc, methods ...string) *grpc.ServiceDesc {
	service.Methods = slices.DeleteFunc(slices.Clone(service.Methods), func(m grpc.MethodDesc) bool {
		return !slices.Contains(methods, m.MethodName)
	})
	service.Streams = nil
	return &service
}
