package launch

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
)

// Etcd is a running cluster of real etcd servers with their default settings.
type Etcd struct {
	Endpoints []string
	Version   string
	servers
}

// StartEtcd starts a new cluster with its data and logs in dir, and waits until it serves.
func StartEtcd(ctx context.Context, binary, dir string, nodes int) (*Etcd, error) {
	e := &Etcd{}
	if err := e.bringUp(ctx, func() error { return e.start(binary, dir, nodes) }, e.serves); err != nil {
		return nil, fmt.Errorf("cannot start etcd: %w", err)
	}
	return e, nil
}

func (e *Etcd) start(binary, dir string, nodes int) error {
	addresses, err := FreeAddresses("127.0.0.1", 2*nodes)
	if err != nil {
		return err
	}
	e.Endpoints = addresses[:nodes]
	var peers []string
	for i, address := range addresses[nodes:] {
		peers = append(peers, fmt.Sprintf("etcd%d=http://%s", i+1, address))
	}
	// etcd reads settings from ETCD_ variables, which would make it some other peer.
	environment := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "ETCD_") })
	for i, peer := range peers {
		name, peerURL, _ := strings.Cut(peer, "=")
		cmd := exec.Command(binary,
			"--name", name,
			"--data-dir", filepath.Join(dir, name),
			"--listen-client-urls", "http://"+e.Endpoints[i],
			"--advertise-client-urls", "http://"+e.Endpoints[i],
			"--listen-peer-urls", peerURL,
			"--initial-advertise-peer-urls", peerURL,
			"--initial-cluster", strings.Join(peers, ","))
		cmd.Env = append(slices.Clip(environment), "ETCD_UNSUPPORTED_ARCH="+runtime.GOARCH)
		member, err := Start(cmd, filepath.Join(dir, name+".log"))
		if err != nil {
			return err
		}
		e.servers = append(e.servers, member)
	}
	return nil
}

func (e *Etcd) serves(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	client, err := Dial(e.Endpoints...)
	if err != nil {
		return err
	}
	defer client.Close()
	for _, endpoint := range e.Endpoints {
		status, err := client.Status(ctx, endpoint)
		if err != nil {
			return err
		}
		e.Version = status.Version
	}
	_, err = client.Get(ctx, "health")
	return err
}

// Kill kills one server, counted from 0, and returns what starts it again and waits until all serve.
func (e *Etcd) Kill(member int) (restart func(context.Context) error) {
	old := e.servers[member]
	old.Kill()
	return func(ctx context.Context) error {
		cmd := exec.Command(old.cmd.Path, old.cmd.Args[1:]...)
		cmd.Env = old.cmd.Env
		process, err := Start(cmd, old.logPath)
		if err != nil {
			return err
		}
		e.servers[member] = process
		return await(ctx, e.serves, e.servers...)
	}
}

// Dial returns a clientv3 with default settings that logs nothing.
func Dial(endpoints ...string) (*clientv3.Client, error) {
	return clientv3.New(clientv3.Config{Endpoints: endpoints, Logger: zap.NewNop()})
}

// FreeAddresses returns addresses of a host that nothing listens on just now.
func FreeAddresses(host string, count int) ([]string, error) {
	var addresses []string
	for range count {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
		if err != nil {
			return nil, err
		}
		defer listener.Close() // held to the end, so that all differ
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}
