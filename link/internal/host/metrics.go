package host

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sys/unix"

	"github.com/mpcal-link/mpcal-link/internal/secure"
)

// metrics reads all its figures when it is scraped, so a node that no one scrapes pays nothing.
func (n *node) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{n})
	watch := func(module string, options collectors.ProcessCollectorOpts) {
		prometheus.WrapRegistererWith(prometheus.Labels{"module": module}, registry).MustRegister(collectors.NewProcessCollector(options))
	}
	watch(hostLabel, collectors.ProcessCollectorOpts{})
	for _, m := range n.modules {
		if m.fused == nil {
			watch(m.Name(), collectors.ProcessCollectorOpts{PidFn: func() (int, error) {
				if pid := m.health().PID; pid != 0 {
					return pid, nil
				}
				return 0, errors.New("it is down")
			}})
		}
	}
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// hostLabel is not a name that a module may have.
const hostLabel = "(host)"

type collector struct{ *node }

// Describe declares nothing, since which figures there are depends on what the modules report.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	out := samples(metrics)
	out.add("ready", "Whether each module served a request just now.", truth(c.probe(context.Background()) == nil))
	out.add("node_info", "Which node this is.", 1, "node", strconv.Itoa(c.Node), "composition", c.Plan.Name(),
		"cluster", strconv.FormatUint(c.Cluster, 10), "generation", strconv.FormatInt(c.Incarnations[c.Node].Generation, 10))
	out.add("host_restarts_total", "Times that the node's host has been started again.", float64(c.Restarts))
	if role := c.role(); role != "" {
		out.add("role", "The node's role, as its modules report it.", 1, "role", role)
	}
	if index := c.applied(); index != nil {
		out.add("applied_index", "The last index handed to the module that serves clients.", float64(*index))
	}
	c.collectModules(out)
	c.collectLinks(out)
	for i, peer := range c.met.states() {
		if id := strconv.Itoa(i + 1); i+1 != c.Node {
			out.add("peer_reachable", "Whether another node's host answered when last called.", truth(peer.reachable), "peer", id)
			out.add("peer_other_builds", "Modules of which another node runs another build.", float64(len(peer.builds)), "peer", id)
		}
	}
	var disk unix.Statfs_t
	if unix.Statfs(c.Data, &disk) == nil {
		out.add("disk_free_bytes", "Room on the data folder's file system.", float64(disk.Bavail)*float64(disk.Bsize))
		out.add("disk_size_bytes", "The size of the data folder's file system.", float64(disk.Blocks)*float64(disk.Bsize))
	}
	for use, keys := range map[string]*secure.Keys{"clients": c.clientKeys, "peers": c.peerKeys} {
		if keys != nil {
			out.add("certificate_expiry_timestamp_seconds", "When a TLS certificate runs out.", float64(keys.Expiry().Unix()), "use", use)
		}
	}
}

func (c collector) collectModules(out samples) {
	for _, m := range c.modules {
		state := m.health()
		out.add("module_info", "Which build of a module runs.", 1, "module", m.Name(), "build", m.build(), "assurance", state.Assurance)
		out.add("module_up", "Whether a module has started.", truth(m.isUp()), "module", m.Name())
		out.add("module_restarts_total", "Times that a module has been started again.", float64(state.Restarts), "module", m.Name())
		for field, text := range state.Report {
			if number, err := strconv.ParseInt(text, 10, 64); err == nil {
				out.add("module_report", "A number that a module reports, such as its term.", float64(number), "module", m.Name(), "field", field)
			}
		}
	}
}

func (c collector) collectLinks(out samples) {
	for i, link := range c.Plan.Links {
		name := c.Plan.LinkName(link)
		events, bytes := c.gauges[i].traffic()
		out.add("event_bytes_total", "Bytes of events that have crossed a link, either way.", float64(bytes), "link", name)
		for event, count := range events {
			out.add("events_total", "Events that have crossed a link.", float64(count), "link", name, "event", event)
		}
	}
}

type samples chan<- prometheus.Metric

// add takes labels as names and values in turn. A name that ends in _total is a counter's.
func (s samples) add(name, help string, value float64, labels ...string) {
	kind, fixed := prometheus.GaugeValue, prometheus.Labels{}
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	for i := 0; i < len(labels); i += 2 {
		fixed[labels[i]] = strings.ToValidUTF8(labels[i+1], "?") // a fused module's report may hold any bytes
	}
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc("mpcal_link_"+name, help, nil, fixed), kind, value)
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
