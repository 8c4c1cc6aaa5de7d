package link_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
)

func TestHealthReadinessAndMetricsFollowTheNode(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "up+down")
	node := c.status().Nodes[0]
	code := func(path string) int {
		response, err := web.Get("http://" + node.HTTP + path)
		must(t, err)
		response.Body.Close()
		return response.StatusCode
	}
	awaitMetrics := func(lines ...string) {
		t.Helper()
		for _, line := range lines {
			eventually(t, "the metrics have "+line, func() bool { return strings.Contains(tell(node.HTTP, "/metrics"), "\n"+line) })
		}
	}
	equal(t, [2]int{code("/health"), code("/ready")}, [2]int{200, 200})
	equal(t, tell(node.Up, "/send?count=3")+tell(node.Up, "/report?role=chief"), "")
	awaitMetrics("mpcal_link_ready 1\n", `mpcal_link_role{role="chief"} 1`, "mpcal_link_disk_free_bytes ",
		`mpcal_link_events_total{event="Tell",link="up.out=down.in"} 3`+"\n", `mpcal_link_events_total{event="Ask",link="up.out=down.in"} 0`,
		`process_cpu_seconds_total{module="(host)"} `)

	cure := c.mark("up+down/node1/down/sick")
	equal(t, [2]int{code("/health"), code("/ready")}, [2]int{200, http.StatusServiceUnavailable})
	equal(t, tell(node.HTTP, "/ready"), "down: it feels sick\n")
	awaitMetrics("mpcal_link_ready 0\n")
	cure()

	release := c.mark("up+down/node1/down/held")
	signal(t, node.Modules[1].PID, syscall.SIGKILL)
	awaitAnswer(t, node.HTTP, "/health", "down: it has not started\n")
	equal(t, code("/health"), http.StatusServiceUnavailable)
	release()
	awaitMetrics(`mpcal_link_module_restarts_total{module="down"} 1`, `mpcal_link_module_restarts_total{module="up"} 0`, "mpcal_link_host_restarts_total 0")
	status := start(t, c.dir, "status")
	equal(t, status.wait(), 0)
	contains(t, status.out(), "  role=chief restarts=1\n")

	signal(t, node.PID, syscall.SIGKILL)
	awaitMetrics("mpcal_link_host_restarts_total 1")
}
