package main

import "github.com/mpcal-link/mpcal-link/modules/locksvc"

func init() {
	builtins["lock"] = locksvc.Module
	specFolders["lock"] = "locksvc"
}
