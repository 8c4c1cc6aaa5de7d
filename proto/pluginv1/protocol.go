// Package pluginv1 is version 1 of the protocol between a node's host and a module's plugin.
//
// One envelope carries every contract's events, so a new contract needs no new message. Events cross
// the host as bytes that only its monitor reads. Each direction of a link has a window of its own, so a slow
// module holds up its partner and nothing else: not pings, not Close, and not its other links.
package pluginv1

//go:generate go run ../internal/generate plugin.proto backup.proto

// The go-plugin handshake.
const (
	Version     = 1
	CookieKey   = "MPCAL_LINK_PLUGIN"
	CookieValue = "module"
)

// Limits in bytes, which both ends rely on.
const (
	// MaxEvent bounds the arguments of one event.
	MaxEvent = 16 << 20
	// MaxBatch is where a sender stops adding to a parcel or a frame.
	MaxBatch = 1 << 20
	// ParcelOverhead is what a parcel counts for in a frame, beside its content.
	ParcelOverhead = 32
	// MaxFrame bounds an encoded frame: batches that are nearly full, and then the largest event.
	MaxFrame = MaxEvent + 4*MaxBatch
	// Window is how many bytes of events may be on their way over a link before the sender must wait.
	Window = 4 << 20
	// MaxChunk bounds the data in one chunk of a blob.
	MaxChunk = 256 << 10
)
