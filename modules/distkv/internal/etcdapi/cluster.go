package etcdapi

import (
	"context"
	"fmt"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
)

// apiVersion is the etcd release whose behaviour is matched. Clients parse it.
const apiVersion = "3.4.0"

// localHeader needs no quorum, so that a cluster in trouble can still be inspected.
func (s *Server) localHeader(ctx context.Context) (*pb.ResponseHeader, error) {
	_, header, err := s.call(ctx, kvspec.Local, emptyRead)
	return header, err
}

// Status describes this node.
func (s *Server) Status(ctx context.Context, _ *pb.StatusRequest) (*pb.StatusResponse, error) {
	header, err := s.localHeader(ctx)
	if err != nil {
		return nil, err
	}
	size := diskBytes(s.node.Dir)
	response := &pb.StatusResponse{
		Header: header, Version: apiVersion,
		DbSize: size, DbSizeInUse: size,
		Leader: s.node.Leader(), RaftTerm: header.RaftTerm,
	}
	if response.Leader == 0 {
		response.Errors = []string{rpctypes.ErrNoLeader.Error()}
	}
	if s.node.DiskFull() {
		response.Errors = append(response.Errors, rpctypes.ErrNoSpace.Error())
	}
	return response, nil
}

// MemberList lists the nodes, which never change.
func (s *Server) MemberList(ctx context.Context, _ *pb.MemberListRequest) (*pb.MemberListResponse, error) {
	header, err := s.localHeader(ctx)
	if err != nil {
		return nil, err
	}
	response := &pb.MemberListResponse{Header: header}
	scheme := "http://"
	if s.node.TLS {
		scheme = "https://"
	}
	for i, address := range s.node.Addresses {
		member := &pb.Member{ID: uint64(i + 1), Name: fmt.Sprintf("node%d", i+1)}
		if address != "" {
			member.ClientURLs = []string{scheme + address}
		}
		response.Members = append(response.Members, member)
	}
	return response, nil
}

// Alarm lists this node's alarm, if its disk is nearly full. `endpoint health` asks from etcdctl 3.5 on.
func (s *Server) Alarm(ctx context.Context, r *pb.AlarmRequest) (*pb.AlarmResponse, error) {
	if r.Action != pb.AlarmRequest_GET {
		return nil, unsupported("raising or clearing an alarm")
	}
	header, err := s.localHeader(ctx)
	if err != nil {
		return nil, err
	}
	response := &pb.AlarmResponse{Header: header}
	if s.node.DiskFull() {
		response.Alarms = []*pb.AlarmMember{{MemberID: header.MemberId, Alarm: pb.AlarmType_NOSPACE}}
	}
	return response, nil
}
