package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/mpcal-link/mpcal-link/internal/secure"
)

// Running tells status where a cluster listens. It counts only while the folder is locked.
type Running struct {
	Version int           `json:"version"`
	Nodes   []RunningNode `json:"nodes"`
	Run
}

// Run is how a cluster was composed, in the user's words. Unlike the addresses, it is of use once the cluster has stopped.
type Run struct {
	Composition string   `json:"composition,omitempty"`
	Set         []string `json:"set,omitempty"`
	// PeerTLS lets a command that may read these files call the hosts as a node does.
	PeerTLS secure.Files `json:"peer_tls,omitzero"`
}

// LastRun is empty if the folder does not say.
func LastRun(folder string) Run {
	var running Running
	if text, err := os.ReadFile(filepath.Join(folder, runningFile)); err != nil || json.Unmarshal(text, &running) != nil {
		return Run{}
	}
	return running.Run
}

// RunningNode is where one node listens.
type RunningNode struct {
	ID      int               `json:"id"`
	HTTP    string            `json:"http"`
	Clients map[string]string `json:"clients"`
}

// Announce records where the cluster listens now.
func (f *Folder) Announce(nodes []RunningNode, run Run) error {
	running := Running{Version: formatVersion, Nodes: nodes, Run: run}
	if err := replace(filepath.Join(f.path, runningFile), running, nothing); err != nil {
		return fmt.Errorf("cannot write in the data folder: %w", err)
	}
	return nil
}

// Look returns a folder's identity, and its nodes if a cluster is running there.
func Look(folder string) (Identity, []RunningNode, error) {
	id, err := readIdentity(folder)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return id, nil, fmt.Errorf("%s is not a data folder: there is no %s in it", folder, identityFile)
	}
	if err != nil {
		return id, nil, err
	}
	dir, err := os.Open(folder)
	if err != nil {
		return id, nil, err
	}
	err = tryLock(dir, syscall.LOCK_SH)
	dir.Close()
	if !errors.Is(err, syscall.EWOULDBLOCK) {
		return id, nil, err
	}
	text, err := os.ReadFile(filepath.Join(folder, runningFile))
	if errors.Is(err, os.ErrNotExist) {
		return id, nil, nil
	}
	if err != nil {
		return id, nil, err
	}
	var running Running
	if err := json.Unmarshal(text, &running); err != nil {
		return id, nil, fmt.Errorf("%s: %w", filepath.Join(folder, runningFile), err)
	}
	return id, running.Nodes, nil
}
