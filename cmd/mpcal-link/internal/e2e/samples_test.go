//go:build unix

package e2e

import (
	"archive/zip"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

var addSamples = flag.Bool("add-samples", false, "write the sample data folders that are missing")

// A sample is a data folder that a release wrote. It is never written again, and every later release must open it.
type sample struct {
	file, composition string
	nodes             int
	write, read       func(*cluster)
}

const sampleKeys = 300

var samples = []sample{
	{"format1-raft+kv.zip", "raft+kv", 3, writeKeys, readKeys},
	{"format1-pb+kv.zip", "pb+kv", 2, writeKeys, readKeys},
	{"format1-streamlet+kv.zip", "streamlet+kv", 1, writeKeys, readKeys},
	{"format1-etcdraft+kv.zip", "etcdraft+kv", 1, writeKeys, readKeys},
	{"format1-raft+lock.zip", "raft+lock", 1,
		func(c *cluster) {
			wantLock(c, "acquire", `{"claim":"ann","locks":["a"],"ttl_ms":3600000}`, `200 {"state":"held","token":1}`)
		},
		func(c *cluster) { wantLock(c, "queue?lock=a", "", `200 {"claims":[{"claim":"ann","token":1}]}`) }},
	{"format1-crdt+sets.zip", "crdt+sets", 1,
		func(c *cluster) {
			check(c.t, goRedis(c.t, c.Nodes[0].Redis).SAdd(bounded(c.t), "basket", "pear").Err())
		},
		func(c *cluster) {
			if got, err := goRedis(c.t, c.Nodes[0].Redis).SMembers(bounded(c.t), "basket").Result(); !slices.Equal(got, []string{"pear"}) {
				c.t.Errorf("the basket holds %q, %v", got, err)
			}
		}},
}

func wantLock(c *cluster, path, body, want string) {
	if got := lockHTTP(c.t, c.lockNodes()[0], path, body); got != want {
		c.t.Errorf("%s: got %s, want %s", path, got, want)
	}
}

// writeKeys leaves a snapshot, and a log after it.
func writeKeys(c *cluster) {
	fill(c.t, c.clients[0], "key/", sampleKeys)
	eventually(c.t, func() error {
		provider, _, _ := strings.Cut(c.Plan.Composition, "+")
		if blobs := blobsIn(filepath.Join(c.Plan.DataDir(), "node1", provider)); len(blobs) == 0 {
			return errors.New("the provider holds no snapshot")
		}
		return nil
	})
	put(c.t, c.clients[0], "last", "in the log")
}

func readKeys(c *cluster) {
	for _, client := range c.clients {
		wantValue(c.t, client, "last", "in the log")
		pairs := get(c.t, client, "key/", clientv3.WithPrefix()).Kvs
		for i := range sampleKeys {
			if len(pairs) != sampleKeys || string(pairs[i].Value) != numberedKey("key/", i) {
				c.t.Fatalf("of %d keys, number %d is not as it was written", len(pairs), i)
			}
		}
	}
	put(c.t, c.clients[0], "later", "write")
}

func TestTheSampleDataFoldersOpenWhole(t *testing.T) {
	for _, s := range samples {
		t.Run(s.file, func(t *testing.T) {
			t.Parallel()
			heavy(t)
			path := filepath.Join("testdata", "samples", s.file)
			if _, err := os.Stat(path); err != nil && *addSamples {
				s.create(t, path)
			}
			archive, err := zip.OpenReader(path)
			check(t, err)
			defer archive.Close()
			plan := launch.Plan{Binary: binary(t), Composition: s.composition, Nodes: s.nodes, Dir: t.TempDir()}
			check(t, os.CopyFS(plan.DataDir(), archive))
			c := &cluster{t: t}
			c.start(plan)
			defer c.finish()
			s.read(c)
		})
	}
}

func (s sample) create(t *testing.T, path string) {
	c := &cluster{t: t}
	plan := launch.Plan{Binary: binary(t), Composition: s.composition, Nodes: s.nodes, Dir: t.TempDir()}
	if strings.HasSuffix(s.composition, "+kv") {
		plan.Set = []string{"store-snapshot-bytes=10000"}
	}
	c.start(plan)
	s.write(c)
	c.Stop()
	check(t, os.Remove(filepath.Join(c.Plan.DataDir(), "running.json")))
	file, err := os.Create(path)
	check(t, err)
	archive := zip.NewWriter(file)
	check(t, errors.Join(archive.AddFS(os.DirFS(c.Plan.DataDir())), archive.Close(), file.Close()))
}
