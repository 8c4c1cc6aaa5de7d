package bench

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/internal/cluster"
)

// The peers that are not compositions.
const (
	Etcd  = "etcd"
	Redis = "redis"
	Fused = "fused" // the same composition, with each node in one process
)

// The workloads that are not YCSB's.
const (
	setsWorkload     = "sets"
	failoverWorkload = "failover"
)

const (
	etcdProgram  = "etcd"
	redisProgram = "redis-server"
	maxClients   = 10_000
	maxNodes     = cluster.MaxNodes
)

// An Experiment sets a composition against a peer, under every combination of its lists.
type Experiment struct {
	Composition string
	Fuse        bool   // of the composition, and of a peer that is one
	Against     string // Etcd (or ""), Redis, Fused or a composition
	Workloads   []string
	Clients     []int
	Nodes       []int
}

// Suite returns the experiments behind the published figures.
func Suite() []Experiment {
	a, busy, three := []string{"A"}, []int{64}, []int{3}
	suite := []Experiment{
		{Composition: "raft+kv", Against: Etcd, Workloads: []string{"A", "B", "C", "D", "F"}, Clients: busy, Nodes: three},
		{Composition: "raft+kv", Against: Etcd, Workloads: a, Clients: []int{1, 8, 256}, Nodes: three},
		{Composition: "raft+kv", Against: Etcd, Workloads: a, Clients: busy, Nodes: []int{5, 7}},
		{Composition: "raft+kv", Against: Fused, Workloads: a, Clients: busy, Nodes: three},
		{Composition: "raft+kv", Against: "etcdraft+kv", Workloads: a, Clients: busy, Nodes: three},
		{Composition: "pb+kv", Against: Redis, Workloads: a, Clients: busy, Nodes: three},
		{Composition: "crdt+sets", Workloads: []string{setsWorkload}, Clients: busy, Nodes: []int{3, 5, 7}},
	}
	if runtime.GOOS == "linux" {
		suite = append(suite, Experiment{Composition: "raft+kv", Against: Etcd, Workloads: []string{failoverWorkload}, Clients: busy, Nodes: []int{5}})
	}
	return suite
}

func (e Experiment) contenders(binary string) [2]contender {
	ours := composed(binary, e.Composition, e.Fuse)
	switch e.Against {
	case Etcd, "":
		return [2]contender{ours, realEtcd}
	case Redis:
		return [2]contender{ours, realRedis}
	case Fused:
		return [2]contender{ours, composed(binary, e.Composition, true)}
	}
	return [2]contender{ours, composed(binary, e.Against, e.Fuse)}
}

func (e Experiment) validate() error {
	for _, workload := range e.Workloads {
		if _, ok := mixes[workload]; !ok && workload != setsWorkload && workload != failoverWorkload {
			return fmt.Errorf("--workloads takes A, B, C, D, F, %s and %s, not %q", failoverWorkload, setsWorkload, workload)
		}
	}
	sets, failover := slices.Contains(e.Workloads, setsWorkload), slices.Contains(e.Workloads, failoverWorkload)
	switch {
	case len(e.Workloads) == 0:
		return errors.New("--workloads needs at least one, such as A")
	case !within(e.Clients, maxClients):
		return fmt.Errorf("--clients takes numbers from 1 to %d, such as 1,64,256", maxClients)
	case !within(e.Nodes, maxNodes):
		return fmt.Errorf("--nodes takes numbers from 1 to %d, such as 3,5,7", maxNodes)
	case sets && (len(e.Workloads) > 1 || e.Against != ""):
		return fmt.Errorf("the workload %s runs by itself and has no peer, as in: mpcal-link bench crdt+sets --workloads %[1]s", setsWorkload)
	case sets:
		return nil
	case failover && slices.Min(e.Nodes) < 5:
		return fmt.Errorf("the workload %s kills two nodes, so it needs --nodes 5 or more", failoverWorkload)
	case failover && e.Against == Redis:
		return fmt.Errorf("the workload %s needs a peer that elects its leader, which Redis does not", failoverWorkload)
	case failover && runtime.GOOS != "linux":
		return fmt.Errorf("the workload %s runs on Linux only", failoverWorkload)
	case e.Against == Fused && e.Fuse:
		return fmt.Errorf("--against %s compares plugins with the fused form, so leave out --fuse", Fused)
	case e.Against == Etcd || e.Against == "":
		return installed(etcdProgram, "etcd-server", "etcd")
	case e.Against == Redis:
		return installed(redisProgram, "redis-server", "redis")
	case e.Against != Fused && !strings.Contains(e.Against, "+"):
		return fmt.Errorf("--against takes %s, %s, %s or a composition such as etcdraft+kv, not %q", Etcd, Redis, Fused, e.Against)
	}
	return nil
}

func within(numbers []int, most int) bool {
	return len(numbers) > 0 && slices.Min(numbers) >= 1 && slices.Max(numbers) <= most
}

func installed(program, debian, homebrew string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("bench needs %s to compare with: %w\n"+
			"install it (Debian and Ubuntu: apt install %s; macOS: brew install %s)", program, err, debian, homebrew)
	}
	return nil
}
