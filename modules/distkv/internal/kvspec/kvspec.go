// Package kvspec holds what both front ends know of KV.tla.
package kvspec

import "github.com/mpcal-link/mpcal-link/core"

// MaxKeyBytes is the longest key. Badger takes 65,000, with our prefix.
const MaxKeyBytes = 64_000

// ReplyLost is the error of a write that reached its own node only within a snapshot.
const ReplyLost = "reply lost"

// The kinds of request.
var (
	Write = core.String("write")
	Read  = core.String("read")  // linearizable
	Local = core.String("local") // serializable
)

var requestShape = core.NewShape("kind", "size", "op")

// Request makes the record that the spec takes.
func Request(kind core.Value, size int, op core.Value) core.Value {
	return requestShape.Record(kind, core.Int(int64(size)), op)
}

// TupleOf makes a sequence of the converted items.
func TupleOf[T any](items []T, convert func(T) core.Value) core.Value {
	values := make([]core.Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return core.Tuple(values...)
}
