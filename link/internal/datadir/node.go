package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/disk"
)

// The host's own files in a node's folder. No module's name has a dot.
const (
	stampFile = "node.json"
	peersFile = "peers.json"
)

// Incarnation tells one node's data from any that it had before, and from that of the same node in another cluster.
type Incarnation struct {
	// Generation is 0 for a founding node, and otherwise the Unix time at which it replaced a wiped one.
	Generation int64 `json:"generation"`
	// Mark is drawn with the data. It is 0 only in the zero Incarnation, which stands for none.
	Mark uint64 `json:"mark,string"`
}

// Contradicts reports whether two cannot both be of one node: no generation has two marks.
func (i Incarnation) Contradicts(other Incarnation) bool {
	return i.Mark != 0 && other.Mark != 0 && i.Generation == other.Generation && i.Mark != other.Mark
}

// stamp is written last in a node's folder, and never changed.
type stamp struct {
	Cluster uint64 `json:"cluster,string"`
	Node    int    `json:"node"`
	Incarnation
}

func nodeDir(folder string, node int) string { return ModuleDir(folder, node, "") }

// readJSON leaves content alone if there is no file.
func readJSON[T stamp | []Incarnation](path string, content *T) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err == nil && json.Unmarshal(text, content) != nil {
		return fmt.Errorf("%s is damaged", path)
	}
	return err
}

// ReadPeers returns the latest incarnation that a node's host has met of each of count nodes.
func ReadPeers(folder string, node, count int) ([]Incarnation, error) {
	path, peers := filepath.Join(nodeDir(folder, node), peersFile), make([]Incarnation, count)
	if err := readJSON(path, &peers); err != nil || len(peers) != count {
		return nil, fmt.Errorf("%s cannot be read as a list of %d nodes; it is safe to remove", path, count)
	}
	return peers, nil
}

// WritePeers stores what ReadPeers returns.
func WritePeers(folder string, node int, peers []Incarnation) error {
	return replace(filepath.Join(nodeDir(folder, node), peersFile), peers, nothing)
}

func nothing() error { return nil }

// inspectNode fails unless a node's data is whole and its own, or is all gone and to be replaced.
func (f *Folder) inspectNode(node int) error {
	dir := nodeDir(f.path, node)
	var found stamp
	if err := readJSON(filepath.Join(dir, stampFile), &found); err != nil {
		return fmt.Errorf("%w; put it back, or move %s away and pass --replace %d", err, dir, node)
	}
	if found.Mark != 0 && (found.Cluster != f.Identity.Cluster || found.Node != node) {
		owner := "another cluster"
		if found.Cluster == f.Identity.Cluster {
			owner = fmt.Sprint("node ", found.Node)
		}
		return fmt.Errorf("%s belongs to %s; put the right folder back, or move this one away and pass --replace %d", dir, owner, node)
	}
	var lost []string
	for _, module := range f.Identity.modules() {
		if _, err := os.Stat(filepath.Join(dir, module)); errors.Is(err, os.ErrNotExist) {
			lost = append(lost, filepath.Join(dir, module))
		} else if err != nil {
			return err
		}
	}
	if found.Mark == 0 {
		lost = append(lost, filepath.Join(dir, stampFile))
	}
	if len(lost) == 0 {
		f.Incarnations[node] = found.Incarnation
		return nil
	}
	// A node that forgets what it promised can make the others lose data.
	refusal := fmt.Sprintf("the data folder %s has lost %s; put it back, or", f.path, lost[0])
	const reason = "since a node cannot safely run without its data"
	switch left, err := holdsData(dir); {
	case err != nil:
		return err
	case left:
		return fmt.Errorf("%s move the rest of %s away and pass --replace %d to have the node rejoin as a new one, %s", refusal, dir, node, reason)
	case node != f.replace:
		return fmt.Errorf("%s pass --replace %d to have the node rejoin as a new one, %s", refusal, node, reason)
	}
	f.wiped = true
	return nil
}

// holdsData reports whether a node's folder has any file but the host's own.
func holdsData(dir string) (found bool, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || slices.Contains([]string{stampFile, peersFile, ".DS_Store"}, strings.TrimSuffix(path, unfinished)) {
			return err
		}
		found = true
		return fs.SkipAll
	})
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return found, err
}

// Replacing reports whether Create will begin a new generation of a node.
func (f *Folder) Replacing() bool { return f.wiped || f.replace != 0 && !f.created }

// stampNode comes before any module runs in the node's folder.
func (f *Folder) stampNode(node int) error {
	drawn := Incarnation{Mark: rand.Uint64() | 1}
	if node == f.replace && f.Replacing() {
		drawn.Generation = time.Now().Unix()
		// Once this second is over, the node's next generation cannot be the same.
		time.Sleep(time.Until(time.Unix(drawn.Generation+1, 0)))
	}
	f.Incarnations[node] = drawn
	return replace(filepath.Join(nodeDir(f.path, node), stampFile), stamp{f.Identity.Cluster, node, drawn}, nothing)
}

// renew begins a generation in the folder of a wiped node. Without its stamp, a folder that is left half made is still a wiped one.
func (f *Folder) renew(fill func() error) error {
	dir := nodeDir(f.path, f.replace)
	if err := os.Remove(filepath.Join(dir, stampFile)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := errors.Join(makeDir(dir), disk.Sync(dir)); err != nil {
		return err
	}
	for _, module := range f.Identity.modules() {
		if err := makeDir(filepath.Join(dir, module)); err != nil {
			return err
		}
	}
	if err := fill(); err != nil {
		return err
	}
	return f.stampNode(f.replace)
}
