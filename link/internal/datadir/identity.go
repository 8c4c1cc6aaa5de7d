package datadir

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// formatVersion covers the identity file and the layout of the folder.
const formatVersion = 1

// Identity says whose a data folder is.
type Identity struct {
	Version     int    `json:"version"`
	Composition string `json:"composition"`
	Nodes       int    `json:"nodes"`
	Cluster     uint64 `json:"cluster,string"`
	// Links is the wiring, as provider.port=consumer.port.
	Links []string `json:"links,omitempty"`
	// Both are absent from the folder of a local cluster, which holds every node.
	Node int    `json:"node,omitempty"`
	Name string `json:"name,omitempty"`
	// Restored is the checksum of the backup that the cluster began with, if any.
	Restored string `json:"restored,omitempty"`
}

// complete fills in a new identity. Nodes on different machines share only their cluster file,
// so there the id comes from the cluster's name, size, wiring and backup: nodes that disagree on those are not one cluster.
func (id *Identity) complete() {
	seed := fmt.Sprintf("%s/%d", id.Name, id.Nodes)
	if len(id.Links) > 1 { // one link can be made in only one way
		seed += "/" + strings.Join(id.Links, " ")
	}
	if id.Restored != "" {
		seed += "/" + id.Restored
	}
	if id.Name == "" {
		seed = rand.Text()
	}
	digest := sha256.Sum256([]byte(seed))
	id.Version, id.Cluster = formatVersion, max(1, binary.BigEndian.Uint64(digest[:])>>1)
}

// ErrOtherComposition matches the refusal of a folder that other modules made.
var ErrOtherComposition = errors.New("belongs to the composition")

// admit says how want differs, as the middle of a sentence about the folder.
func (id Identity) admit(want Identity) error {
	switch {
	case want.Restored != "":
		return errors.New("holds a cluster already, and --restore starts a new one; leave out --restore to run that cluster")
	case slices.Equal(id.modules(), want.modules()) && id.rewiredBy(want.Links):
		return fmt.Errorf("belongs to another wiring of these modules; pass --link %s", strings.Join(id.Links, " --link "))
	case id.Composition != want.Composition:
		return fmt.Errorf("%w %s, not %s; compose that", ErrOtherComposition, id.Composition, want.Composition)
	case id.Node == 0 && want.Node != 0:
		return fmt.Errorf("belongs to a local cluster, not to node %d of a cluster file; leave out --cluster", want.Node)
	case id.Node != 0 && want.Node == 0:
		return fmt.Errorf("belongs to node %d of the cluster %q, not to a local cluster; pass --cluster and --node", id.Node, id.Name)
	case id.Name != want.Name:
		return fmt.Errorf("belongs to the cluster %q, not %q; use that cluster's file", id.Name, want.Name)
	case id.Node != want.Node:
		return fmt.Errorf("belongs to node %d, not %d; pass --node %[1]d", id.Node, want.Node)
	case id.Nodes != want.Nodes && id.Node == 0:
		return fmt.Errorf("belongs to a cluster of size %d, not %d; pass --nodes %[1]d", id.Nodes, want.Nodes)
	case id.Nodes != want.Nodes:
		return fmt.Errorf("belongs to a cluster of size %d, not %d; list the same nodes as before", id.Nodes, want.Nodes)
	}
	return nil
}

// rewiredBy reports whether links part two ports that were joined. A port that has since been renamed does not count.
func (id Identity) rewiredBy(links []string) bool {
	ports := strings.Split(strings.Join(links, "="), "=")
	return slices.ContainsFunc(id.Links, func(old string) bool {
		provider, consumer, _ := strings.Cut(old, "=")
		return slices.Contains(ports, provider) && slices.Contains(ports, consumer) && !slices.Contains(links, old)
	})
}

func (id Identity) modules() []string { return slices.Sorted(strings.SplitSeq(id.Composition, "+")) }

func (id Identity) moduleDirs(folder string) []string {
	var dirs []string
	for _, node := range id.LocalNodes() {
		for _, module := range id.modules() {
			dirs = append(dirs, ModuleDir(folder, node, module))
		}
	}
	return dirs
}

func readIdentity(folder string) (Identity, error) {
	path := filepath.Join(folder, identityFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return Identity{}, err
	}
	var id Identity
	// A later format may change any other field, and decoding goes on past a field that does not fit.
	err = json.Unmarshal(text, &id)
	if id.Version > formatVersion {
		return id, fmt.Errorf("the data folder %s has format version %d, and this mpcal-link reads up to %d; use a newer one", folder, id.Version, formatVersion)
	}
	if err != nil || id.Version < 1 || id.Composition == "" || id.Nodes < 1 || id.Cluster == 0 {
		return id, fmt.Errorf("%s is damaged, or is not mpcal-link's", path)
	}
	return id, nil
}
