package main

import "github.com/mpcal-link/mpcal-link/modules/streamlet"

func init() {
	builtins["streamlet"] = streamlet.Module
	specFolders["streamlet"] = "streamlet"
}
