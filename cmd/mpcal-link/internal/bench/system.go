package bench

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// A system is a running cluster, ours or a peer's.
type system struct {
	name      string
	dir       string
	nodes     [][]int  // the ids of each node's processes
	overseers []int    // those of processes that belong to no node
	etcd      []string // where each node serves etcd's API, if it does
	redis     []string // the same for Redis's, the primary first
	replicas  int      // that a write over RESP must WAIT for
	stop      func()
}

func (s *system) pids() []int { return append(slices.Concat(s.nodes...), s.overseers...) }

// A contender starts a system with its files in dir.
type contender func(ctx context.Context, dir string, nodes int) (*system, error)

// start gives the system a folder of its own, which goes when it stops.
func (c contender) start(ctx context.Context, nodes int) (*system, error) {
	dir, err := os.MkdirTemp("", "mpcal-link-bench-")
	if err != nil {
		return nil, err
	}
	s, err := c(ctx, dir, nodes)
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	stop := s.stop
	s.dir, s.stop = dir, func() {
		stop()
		os.RemoveAll(dir)
	}
	return s, nil
}

func composed(binary, composition string, fuse bool) contender {
	return func(ctx context.Context, dir string, nodes int) (*system, error) {
		cluster, err := launch.Compose(ctx, launch.Plan{Binary: binary, Composition: composition, Nodes: nodes, Fuse: fuse, Dir: dir})
		if err != nil {
			return nil, err
		}
		s := &system{name: composition, overseers: []int{cluster.PID()}, etcd: cluster.Endpoints(), stop: cluster.Stop}
		if fuse {
			s.name += " --fuse"
		}
		for _, node := range cluster.Nodes {
			s.nodes = append(s.nodes, node.PIDs())
			switch {
			case node.Redis == "":
			case leads(node):
				s.redis = slices.Insert(s.redis, 0, node.Redis)
			default:
				s.redis = append(s.redis, node.Redis)
			}
		}
		return s, nil
	}
}

func leads(node launch.Node) bool {
	return slices.ContainsFunc(node.Modules, func(m launch.Module) bool { return m.Report["leader"] == strconv.Itoa(node.ID) })
}

func realEtcd(ctx context.Context, dir string, nodes int) (*system, error) {
	etcd, err := launch.StartEtcd(ctx, etcdProgram, dir, nodes)
	if err != nil {
		return nil, err
	}
	return &system{name: "etcd " + etcd.Version, nodes: oneEach(etcd.PIDs()), etcd: etcd.Endpoints, stop: etcd.Stop}, nil
}

func realRedis(ctx context.Context, dir string, nodes int) (*system, error) {
	redis, err := launch.StartRedis(ctx, redisProgram, dir, nodes)
	if err != nil {
		return nil, err
	}
	return &system{name: "Redis " + redis.Version, nodes: oneEach(redis.PIDs()), redis: redis.Addresses, replicas: nodes - 1, stop: redis.Stop}, nil
}

func oneEach(pids []int) [][]int { return slices.Collect(slices.Chunk(pids, 1)) }

// load connects to the system and writes the records. The caller closes the dataset's store.
func (s *system) load(ctx context.Context, overRESP bool, clients int) (dataset, error) {
	client, err := s.dial(overRESP, clients)
	if err != nil {
		return dataset{}, err
	}
	d, err := fill(ctx, client)
	if err != nil {
		client.Close()
		return dataset{}, fmt.Errorf("cannot load %s: %w", s.name, err)
	}
	return d, nil
}

func (s *system) dial(overRESP bool, clients int) (store, error) {
	switch {
	case overRESP && len(s.redis) == 0:
		return nil, fmt.Errorf("%s does not serve Redis's protocol, which a comparison with Redis drives", s.name)
	case overRESP:
		return redisStore{launch.DialRedis(s.redis[0], clients), s.replicas}, nil
	case len(s.etcd) == 0:
		return nil, fmt.Errorf("%s does not serve etcd's API, which this workload drives; for crdt+sets, use --workloads %s", s.name, setsWorkload)
	}
	client, err := launch.Dial(s.etcd...)
	return etcdStore{client}, err
}
