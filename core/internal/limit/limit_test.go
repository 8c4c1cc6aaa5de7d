package limit

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestGarbageDoesNotCountButLiveMemoryDoes(t *testing.T) {
	const bound = 64 << 20
	ctx, release := Watch(t.Context(), time.Minute, bound)
	defer release()
	held := make([]byte, 2*bound)
	<-ctx.Done()
	runtime.KeepAlive(held)
	if cause := context.Cause(ctx).Error(); !strings.Contains(cause, "memory limit of 64 MiB") {
		t.Errorf("the context ended because %s", cause)
	}
	if heapExceeds(bound) {
		t.Error("garbage was counted")
	}
}
