package main

import "github.com/mpcal-link/mpcal-link/modules/etcdraft"

func init() { builtins["etcdraft"] = etcdraft.Module }
