package main

import (
	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv"
	"github.com/mpcal-link/mpcal-link/modules/raftproto"
)

// builtins are the modules that a composition may name without a path.
var builtins = map[string]core.Module{
	"raft": raftproto.Module,
	"kv":   distkv.Module,
}
