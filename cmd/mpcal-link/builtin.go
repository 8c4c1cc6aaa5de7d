package main

import "github.com/mpcal-link/mpcal-link/core"

// builtins are the modules that a composition may name without a path.
var builtins = map[string]core.Module{}
