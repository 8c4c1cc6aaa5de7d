package bench

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// The peers that are not compositions.
const (
	Etcd  = "etcd"
	Redis = "redis"
	Fused = "fused" // the same composition, with each node in one process
)

const (
	etcdProgram  = "etcd"
	redisProgram = "redis-server"
	maxClients   = 10_000
	maxNodes     = 9
)

// An Experiment sets a composition against a peer, under every combination of its lists.
type Experiment struct {
	Composition string
	Fuse        bool   // of the composition, and of a peer that is one
	Against     string // Etcd, Redis, Fused or a composition
	Workloads   []string
	Clients     []int
	Nodes       []int
}

// Suite returns the experiments behind the published figures.
func Suite() []Experiment {
	a, busy, three := []string{"A"}, []int{64}, []int{3}
	return []Experiment{
		{Composition: "raft+kv", Against: Etcd, Workloads: []string{"A", "B", "C", "D", "F"}, Clients: busy, Nodes: three},
		{Composition: "raft+kv", Against: Etcd, Workloads: a, Clients: []int{1, 8, 256}, Nodes: three},
		{Composition: "raft+kv", Against: Etcd, Workloads: a, Clients: busy, Nodes: []int{5, 7}},
		{Composition: "raft+kv", Against: Fused, Workloads: a, Clients: busy, Nodes: three},
		{Composition: "raft+kv", Against: "etcdraft+kv", Workloads: a, Clients: busy, Nodes: three},
		{Composition: "pb+kv", Against: Redis, Workloads: a, Clients: busy, Nodes: three},
	}
}

func (e Experiment) contenders(binary string) [2]contender {
	ours := composed(binary, e.Composition, e.Fuse)
	switch e.Against {
	case Etcd:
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
		if _, ok := mixes[workload]; !ok {
			return fmt.Errorf("--workloads takes A, B, C, D and F, not %q", workload)
		}
	}
	switch {
	case len(e.Workloads) == 0:
		return fmt.Errorf("--workloads needs at least one, such as A")
	case !within(e.Clients, maxClients):
		return fmt.Errorf("--clients takes numbers from 1 to %d, such as 1,64,256", maxClients)
	case !within(e.Nodes, maxNodes):
		return fmt.Errorf("--nodes takes numbers from 1 to %d, such as 3,5,7", maxNodes)
	case e.Against == Fused && e.Fuse:
		return fmt.Errorf("--against %s compares plugins with the fused form, so leave out --fuse", Fused)
	case e.Against == Etcd:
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
