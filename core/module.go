package core

import "github.com/mpcal-link/mpcal-link/core/internal/plug"

// Module is a compiled module, ready to run as a plugin. A module's package exports one.
type Module = plug.Handle

// Serve runs a module as a plugin of the host that started this process. A plugin's main calls it, and
// it returns when the host is done. Started by anything else, it explains that and exits with status 2.
func Serve(module Module) { plug.Serve(plug.Unwrap(module)) }
