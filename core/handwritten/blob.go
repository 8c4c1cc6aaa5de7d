package handwritten

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
)

// Blob is the kind of an Arg whose field Blob is set.
const Blob = plug.KindBlob

// Handle names a blob by its SHA256 and its Size, so it means the same on every node and after a restart.
type Handle = plug.Blob

// ShareBlobs serves this node's blobs to the others on one of Module.Listeners, until ctx ends.
func (n *Node) ShareBlobs(ctx context.Context, listener string) error {
	return n.inner.Shelf(listener).Share(ctx)
}

// ObtainBlob makes one attempt to store a blob durably on this node, where the module's partners can then read it.
// It takes it from a partner, or from any node that shares it on that listener.
func (n *Node) ObtainBlob(ctx context.Context, listener string, blob Handle) error {
	return n.inner.Shelf(listener).Obtain(ctx, blob)
}

// KeepBlobs removes all of this node's blobs but these, and those that Send has named to a partner that has yet to take them.
func (n *Node) KeepBlobs(blobs ...Handle) error {
	return n.inner.Shelf("").Prune(append(n.inner.Awaited(), blobs...))
}
