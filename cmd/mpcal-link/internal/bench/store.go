package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// A store is the client that all of a load's goroutines share.
type store interface {
	// get returns no bytes for a missing key.
	get(ctx context.Context, key string) ([]byte, error)
	put(ctx context.Context, key, value string) error
	Close() error
}

type etcdStore struct{ *clientv3.Client }

func (s etcdStore) get(ctx context.Context, key string) ([]byte, error) {
	got, err := s.Get(ctx, key)
	if err != nil || len(got.Kvs) != 1 {
		return nil, err
	}
	return got.Kvs[0].Value, nil
}

func (s etcdStore) put(ctx context.Context, key, value string) error {
	_, err := s.Put(ctx, key, value)
	return err
}

type redisStore struct {
	*redis.Client
	replicas int // to WAIT for; 0 for a server that replicates before it answers
}

func (s redisStore) get(ctx context.Context, key string) ([]byte, error) {
	value, err := s.Get(ctx, key).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return value, err
}

func (s redisStore) put(ctx context.Context, key, value string) error {
	if s.replicas == 0 {
		return s.Set(ctx, key, value, 0).Err()
	}
	// In one pipeline, the WAIT costs Redis no round trip of its own.
	pipeline, wait := s.Pipeline(), redis.NewIntCmd(ctx, "wait", s.replicas, patience.Milliseconds())
	pipeline.Set(ctx, key, value, 0)
	_ = pipeline.Process(ctx, wait) // only queues it
	if _, err := pipeline.Exec(ctx); err != nil {
		return err
	}
	if wait.Val() < int64(s.replicas) {
		return fmt.Errorf("a write reached %d replicas, want %d", wait.Val(), s.replicas)
	}
	return nil
}
