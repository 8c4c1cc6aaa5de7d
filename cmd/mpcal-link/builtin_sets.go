package main

import "github.com/mpcal-link/mpcal-link/modules/sets"

func init() {
	builtins["sets"] = sets.Module
	specFolders["sets"] = "sets"
}
