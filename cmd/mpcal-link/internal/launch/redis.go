package launch

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// Redis is a real Redis primary and its replicas, each of which syncs every write to its log.
type Redis struct {
	Addresses []string // the primary's first
	Version   string
	servers
}

// StartRedis starts the servers with their data and logs in dir, and waits until all replicate.
func StartRedis(ctx context.Context, binary, dir string, nodes int) (*Redis, error) {
	r := &Redis{}
	if err := r.bringUp(ctx, func() error { return r.start(binary, dir, nodes) }, r.replicates); err != nil {
		return nil, fmt.Errorf("cannot start Redis: %w", err)
	}
	return r, nil
}

func (r *Redis) start(binary, dir string, nodes int) (err error) {
	const host = "127.0.0.1"
	if r.Addresses, err = FreeAddresses(host, nodes); err != nil {
		return err
	}
	var follow []string
	for i, address := range r.Addresses {
		_, port, err := net.SplitHostPort(address)
		if err != nil {
			return err
		}
		data := filepath.Join(dir, "redis"+strconv.Itoa(i+1))
		if err := os.Mkdir(data, 0o700); err != nil {
			return err
		}
		args := []string{"--bind", host, "--port", port, "--dir", data, "--save", "",
			"--appendonly", "yes", "--appendfsync", "always", "--repl-diskless-sync-delay", "0"}
		server, err := Start(exec.Command(binary, append(args, follow...)...), data+".log")
		if err != nil {
			return err
		}
		r.servers = append(r.servers, server)
		if i == 0 {
			follow = []string{"--replicaof", host, port}
		}
	}
	return nil
}

func (r *Redis) replicates(ctx context.Context) error {
	for i, address := range r.Addresses {
		info, err := redisInfo(ctx, address)
		if err != nil {
			return err
		}
		r.Version = info.Item("Server", "redis_version")
		if i > 0 && info.Item("Replication", "master_link_status") != "up" {
			return fmt.Errorf("replica %d does not follow the primary", i)
		}
		// A new replica rewrites its log, and syncs no write until that is done.
		if info.Item("Persistence", "aof_rewrite_in_progress") != "0" || info.Item("Persistence", "aof_rewrite_scheduled") != "0" {
			return fmt.Errorf("%s is rewriting its log", address)
		}
	}
	return nil
}

func redisInfo(ctx context.Context, address string) (*redis.InfoCmd, error) {
	// go-redis would log each refused connection.
	probe, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	probe.Close()
	client := DialRedis(address, 1)
	defer client.Close()
	info := client.InfoMap(ctx)
	return info, info.Err()
}

// DialRedis returns a RESP2 client that sends no command twice and waits as long as its context allows.
func DialRedis(address string, connections int) *redis.Client {
	return redis.NewClient(&redis.Options{
		Addr: address, PoolSize: connections, Protocol: 2, DisableIdentity: true,
		MaxRetries: -1, ReadTimeout: -1, ContextTimeoutEnabled: true,
	})
}
