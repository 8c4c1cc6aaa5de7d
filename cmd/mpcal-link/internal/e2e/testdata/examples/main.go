// Command examples is the plugin of whichever example its file is named after, so that one link serves them all.
package main

import (
	"os"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/examples/balancer"
	"github.com/mpcal-link/mpcal-link/examples/lockserver"
	"github.com/mpcal-link/mpcal-link/examples/proxy"
	"github.com/mpcal-link/mpcal-link/examples/queue"
)

func main() {
	core.Serve(map[string]core.Module{
		"balancer.plugin":   balancer.Module,
		"lockserver.plugin": lockserver.Module,
		"proxy.plugin":      proxy.Module,
		"queue.plugin":      queue.Module,
	}[filepath.Base(os.Args[0])])
}
