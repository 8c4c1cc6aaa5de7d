package distkv

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/redisapi"
)

// serveRedis is the front end that module.toml names for Redis's protocol.
func serveRedis(ctx context.Context, clients *core.Clients) error {
	clients.Ready(nil) // serveEtcd probes the same store
	return redisapi.Serve(ctx, clients)
}
