package etcdraft

import (
	"context"
	"fmt"
	"time"

	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

const (
	roomPause   = 100 * time.Millisecond
	roomWarning = 10 * time.Second
)

// awaitRoom makes a nearly full disk look like a slow one.
func awaitRoom(ctx context.Context, node *handwritten.Node, bytes int64) error {
	for warned := (time.Time{}); ; {
		err := node.CheckRoom(bytes)
		if err == nil {
			return nil
		}
		if time.Since(warned) > roomWarning {
			node.Warn(fmt.Sprintf("%v; the module waits until there is room in %s", err, node.Dir()))
			warned = time.Now()
		}
		if !pause(ctx, roomPause) {
			return err
		}
	}
}
