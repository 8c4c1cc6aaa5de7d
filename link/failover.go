package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mpcal-link/mpcal-link/internal/ledger"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
)

// ErrNoSurvivor matches the error of Failover if there was no other node to tell.
var ErrNoSurvivor = errors.New("no other node answers")

// Failover tells a cluster's perfect failure detectors that a node is dead, on the caller's word, and returns
// the other nodes that have stored this. It ends only the latest life of the node that any of them has heard of.
// If that life still runs, it stops as soon as it hears, and the node rejoins in its next.
func Failover(ctx context.Context, target Target, node int) (told []int, err error) {
	h, err := locate(target)
	if err != nil {
		return nil, err
	}
	if h.problem != "" {
		return nil, fmt.Errorf("%w: %s", ErrNoSurvivor, h.problem)
	}
	hosts := make([]informant, len(h.nodes))
	for i, n := range h.nodes {
		hosts[i].address = n.HTTP
	}
	hosts, silence := eachHost(hosts, func(host *informant) (err error) {
		host.Deaths, err = h.hosts.AskDeaths(ctx, host.address)
		return err
	})
	if len(hosts) == 0 {
		return nil, fmt.Errorf("%w: %s", ErrNoSurvivor, silence)
	}
	news, err := declareDead(hosts, cmp.Or(h.nodes[0].Cluster, hosts[0].Cluster), node)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(hosts), func(host informant) bool { return host.ID == node })
	if len(others) == 0 {
		return nil, fmt.Errorf("%w, so node %d is left alone: %s", ErrNoSurvivor, node, cmp.Or(silence, "only it was asked"))
	}
	// The node itself goes first, so that it is stopping by the time that the others act.
	if i := slices.IndexFunc(hosts, func(host informant) bool { return host.ID == node }); i >= 0 {
		_ = h.hosts.TellDeaths(ctx, hosts[i].address, news) // it may stop before it has answered
	}
	others, silence = eachHost(others, func(host *informant) error { return h.hosts.TellDeaths(ctx, host.address, news) })
	if len(others) == 0 {
		return nil, fmt.Errorf("%w: %s", ErrNoSurvivor, silence)
	}
	for _, host := range others {
		told = append(told, host.ID)
	}
	slices.Sort(told)
	return slices.Compact(told), nil
}

// informant is a host, and what its detectors know.
type informant struct {
	address string
	health.Deaths
}

// eachHost calls all the hosts at once. It returns those that answered, and why the rest did not.
func eachHost(hosts []informant, call func(*informant) error) (answered []informant, silence string) {
	failures := make([]error, len(hosts))
	var calls sync.WaitGroup
	for i := range hosts {
		calls.Go(func() { failures[i] = call(&hosts[i]) })
	}
	calls.Wait()
	var reasons []string
	for i, err := range failures {
		if err == nil {
			answered = append(answered, hosts[i])
		} else {
			reasons = append(reasons, err.Error())
		}
	}
	return answered, strings.Join(reasons, "; ")
}

// declareDead returns all that the hosts know, and the end of the node's life.
func declareDead(hosts []informant, cluster uint64, node int) (news health.Deaths, err error) {
	news = health.Deaths{Cluster: cluster, Tallies: map[string]ledger.Tally{}}
	for _, host := range hosts {
		if host.Cluster != cluster {
			return news, fmt.Errorf("%s belongs to another cluster", host.address)
		}
		for key, tally := range host.Tallies {
			if news.Tallies[key] == nil {
				news.Tallies[key] = tally
			}
			if news.Tallies[key], err = news.Tallies[key].Merge(tally); err != nil {
				return news, fmt.Errorf("%s: %w", host.address, err)
			}
		}
	}
	if len(news.Tallies) == 0 {
		return news, errors.New("no module of this cluster has a perfect failure detector, so none waits for a failover")
	}
	heard := false
	for key, tally := range news.Tallies {
		if node < 1 || node > len(tally) {
			return news, fmt.Errorf("there is no node %d: the nodes are 1 to %d", node, len(tally))
		}
		news.Tallies[key] = tally.Died(node)
		heard = heard || news.Tallies[key].Deaths(node) > 0
	}
	if !heard {
		return news, fmt.Errorf("no node has ever heard from node %d, so it has no life to end; start it", node)
	}
	return news, nil
}
