package main

import "github.com/mpcal-link/mpcal-link/modules/crdt"

func init() {
	builtins["crdt"] = crdt.Module
	specFolders["crdt"] = "crdt"
}
