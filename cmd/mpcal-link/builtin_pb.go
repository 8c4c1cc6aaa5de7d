package main

import "github.com/mpcal-link/mpcal-link/modules/pbstore"

func init() { builtins["pb"], specFolders["pb"] = pbstore.Module, "pbstore" }
