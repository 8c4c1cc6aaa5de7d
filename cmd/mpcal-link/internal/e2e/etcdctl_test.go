//go:build unix

package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

func etcdctl(t *testing.T, endpoint, command, input string) (string, error) {
	t.Helper()
	args := []string{"--endpoints", endpoint, "--dial-timeout", patience.String(), "--command-timeout", patience.String()}
	cmd := exec.CommandContext(bounded(t), installed(t, "etcdctl"), append(args, strings.Fields(command)...)...)
	cmd.Env = []string{"ETCDCTL_API=3"}
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestEtcdctlReadsAnOverwriteOnAThirdNodeAndAfterKillingAll(t *testing.T) {
	c := compose(t, 3)
	want := func(node int, command, want string) {
		t.Helper()
		if output, err := etcdctl(t, c.Nodes[node].Etcd, command, ""); err != nil || output != want {
			t.Fatalf("etcdctl %s on node %d: error %v, and output %q, want %q", command, node+1, err, output, want)
		}
	}
	want(0, "put fruit apple", "OK\n")
	want(1, "put fruit pear", "OK\n")
	want(2, "get fruit", "fruit\npear\n")
	c.killAll()
	c.resume()
	for node := range 3 {
		want(node, "get fruit", "fruit\npear\n")
	}
}

func TestEtcdctlCommands(t *testing.T) {
	c := compose(t, 3)
	first, second, third := c.Nodes[0].Etcd, c.Nodes[1].Etcd, c.Nodes[2].Etcd

	for _, step := range []struct {
		endpoint, command, input string
		want                     string // part of the output
		times                    int
		fails                    bool
	}{
		{first, "put fruit/1 apple", "", "OK\n", 1, false},
		{second, "put fruit/1 pear --prev-kv", "", "OK\nfruit/1\napple\n", 1, false},
		{third, "get fruit/1", "", "fruit/1\npear\n", 1, false},
		{third, "txn", "value(\"fruit/1\") = \"pear\"\n\nput fruit/2 plum\n\nput fruit/2 fig\n\n", "SUCCESS\n", 1, false},
		{first, "get fruit/ --prefix --order DESCEND", "", "fruit/2\nplum\nfruit/1\npear\n", 1, false},
		{first, "get fruit/ --prefix --keys-only", "", "fruit/1\n\nfruit/2\n\n", 1, false},
		{second, "get fruit/ --prefix --limit 1 -w fields", "", "\"More\" : true\n\"Count\" : 2\n", 1, false},
		{second, "del fruit/ --prefix", "", "2\n", 1, false},
		{first, "endpoint health --cluster", "", "is healthy", 3, false},
		{first, "endpoint status --cluster", "", "3.4.0", 3, false},
		{first, "endpoint status --cluster", "", ", true, false,", 1, false},
		{third, "member list", "", "started", 3, false},
		{first, "get fruit/1 --rev 2", "", "Error: rpc error: code = Unimplemented desc = mpcal-link: reading an old revision", 1, true},
		{first, "watch fruit/1", "", "watch is not supported", 1, true},
		{first, "lease grant 60", "", "Error: failed to grant lease (rpc error: code = Unimplemented desc = mpcal-link: the lease API is not supported", 1, true},
	} {
		output, err := etcdctl(t, step.endpoint, step.command, step.input)
		if (err != nil) != step.fails || strings.Count(output, step.want) != step.times {
			t.Errorf("etcdctl %s: error %v, and output\n%s\nwant %d of %q", step.command, err, output, step.times, step.want)
		}
	}
}
