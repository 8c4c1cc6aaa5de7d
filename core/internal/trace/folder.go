package trace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// cluster is a record folder, ready to replay.
type cluster struct {
	pluginv1.Recording
	modules []*module // those that were compiled
	nodes   []*node
}

func nodeDir(dir string, id int) string { return filepath.Join(dir, fmt.Sprint("node", id)) }

func open(ctx context.Context, dir string) (*cluster, error) {
	recording, err := readRecordings(dir)
	if err != nil {
		return nil, err
	}
	c := &cluster{Recording: recording}
	for _, recorded := range c.Modules {
		if recorded.TestedOnly {
			continue
		}
		m, err := loadModule(filepath.Join(nodeDir(dir, 1), recorded.Name), recorded.Name, recording)
		if err != nil {
			return nil, err
		}
		c.modules = append(c.modules, m)
		for id := 1; id <= c.Nodes; id++ {
			c.nodes = append(c.nodes, &node{module: m, id: id, dir: filepath.Join(nodeDir(dir, id), recorded.Name)})
		}
	}
	if len(c.modules) == 0 {
		return nil, fmt.Errorf("%s is of hand-written modules alone, which have no spec and log no steps", dir)
	}
	for _, link := range c.Links {
		join(c.port(link.Provider), c.port(link.Consumer))
	}
	return c, c.measure(ctx)
}

// port returns nil for an end whose events are not logged.
func (c *cluster) port(end pluginv1.RecordedEnd) *port {
	if i := slices.IndexFunc(c.modules, func(m *module) bool { return m.name == end.Module }); i >= 0 {
		return c.modules[i].ports[end.Port]
	}
	return nil
}

// measure fixes how much of each log is read. While a cluster runs, no one moment can be had of all its logs.
// But whatever caused the entries that were there at a first look is there at a second.
func (c *cluster) measure(ctx context.Context) (err error) {
	first := make([]int64, len(c.nodes))
	for i, n := range c.nodes {
		if first[i], err = record.Length(n.dir); err != nil {
			return err
		}
	}
	for _, n := range c.nodes {
		if n.length, err = record.Length(n.dir); err != nil {
			return err
		}
	}
	for i, n := range c.nodes {
		if err := n.open(ctx, first[i]); err != nil {
			return err
		}
	}
	return nil
}

// readRecordings returns what all the nodes agree on.
func readRecordings(dir string) (first pluginv1.Recording, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return first, err
	}
	if !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		_, err := os.Stat(filepath.Join(dir, entry.Name(), pluginv1.RecordingFile))
		return err == nil
	}) {
		return first, fmt.Errorf("%s is not a record: expected the folder that was given to compose --record, with node1/%s in it", dir, pluginv1.RecordingFile)
	}
	for id := 1; id <= max(first.Nodes, 1); id++ {
		path := filepath.Join(nodeDir(dir, id), pluginv1.RecordingFile)
		r, err := readRecording(path, id)
		if errors.Is(err, fs.ErrNotExist) {
			return first, fmt.Errorf("%s is missing; copy the record of every node into %s", path, dir)
		} else if err != nil {
			return first, err
		}
		if id == 1 {
			first = r
		} else if !reflect.DeepEqual(r, first) {
			return first, fmt.Errorf("%s is of another cluster than node 1, or of other modules", path)
		}
	}
	return first, nil
}

// readRecording leaves out what differs between the nodes of one cluster.
func readRecording(path string, id int) (r pluginv1.Recording, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	switch err := json.Unmarshal(text, &r); {
	case err != nil:
		return r, fmt.Errorf("%s is damaged: %w", path, err)
	case r.Format != pluginv1.RecordingFormat:
		return r, fmt.Errorf("%s has format %d, and this version reads format %d", path, r.Format, pluginv1.RecordingFormat)
	case r.Node != id || r.Nodes < id:
		return r, fmt.Errorf("%s is of node %d of %d, but lies in the folder of node %d", path, r.Node, r.Nodes, id)
	}
	r.Node, r.Starts = 0, 0
	for i := range r.Modules {
		r.Modules[i].Command = nil
	}
	return r, nil
}
