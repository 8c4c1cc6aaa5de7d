package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	mpcallink "github.com/mpcal-link/mpcal-link"
	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/internal/unpack"
	"github.com/mpcal-link/mpcal-link/link"
	"github.com/mpcal-link/mpcal-link/modules/crdt"
	"github.com/mpcal-link/mpcal-link/modules/distkv"
	"github.com/mpcal-link/mpcal-link/modules/etcdraft"
	"github.com/mpcal-link/mpcal-link/modules/locksvc"
	"github.com/mpcal-link/mpcal-link/modules/pbstore"
	"github.com/mpcal-link/mpcal-link/modules/raftproto"
	"github.com/mpcal-link/mpcal-link/modules/sets"
	"github.com/mpcal-link/mpcal-link/modules/streamlet"
)

// builtins are the modules that a composition may name without a path.
var builtins = map[string]core.Module{
	"raft":      raftproto.Module,
	"pb":        pbstore.Module,
	"streamlet": streamlet.Module,
	"etcdraft":  etcdraft.Module,
	"crdt":      crdt.Module,
	"kv":        distkv.Module,
	"lock":      locksvc.Module,
	"sets":      sets.Module,
}

// specFolders gives the folder under modules of each of those that has a spec.
var specFolders = map[string]string{
	"raft":      "raftproto",
	"pb":        "pbstore",
	"streamlet": "streamlet",
	"crdt":      "crdt",
	"kv":        "distkv",
	"lock":      "locksvc",
	"sets":      "sets",
}

// builtinCertificates is written by
//
//	go run ./cmd/mpcal-link check raft+kv pb streamlet lock crdt+sets --certificates cmd/mpcal-link/certificates.json
//
// One that is out of date matches nothing, so compose checks again.
//
//go:embed certificates.json
var builtinCertificates string

var unpackModules = sync.OnceValues(func() (string, error) { return unpack.Folder("modules", mpcallink.Modules()) })

// builtinFolder returns "" for a name that is not that of a built-in module with a spec.
func builtinFolder(name string) (string, error) {
	if specFolders[name] == "" {
		return "", nil
	}
	root, err := unpackModules()
	if err != nil {
		return "", fmt.Errorf("cannot put the spec of %s in the user's cache folder: %w", name, err)
	}
	return filepath.Join(root, specFolders[name]), nil
}

// addBuiltins tells link how to run this binary as a host and as each built-in module.
func addBuiltins(options *link.Options) error {
	self, err := os.Executable()
	options.HostCommand, options.Builtins, options.BuiltinFolder = []string{self, hostCommand}, map[string][]string{}, builtinFolder
	for name := range builtins {
		options.Builtins[name] = []string{self, pluginCommand, name}
	}
	return err
}
