package plug

// Close names the event that the host sends when a port's partner dies. Its Stream is the new number.
const Close = "Close"

// Event is one action of a port's contract.
type Event struct {
	Port   int    // an index into Module.Ports
	Stream uint64 // Node.FirstStream at the start, and then that of the last Close that the module acted on
	Name   string
	Args   []Arg
}

// Kind says which field of an Arg is set.
type Kind uint8

// The kinds of argument.
const (
	KindInt    Kind = iota // Int
	KindOpaque             // Bytes, which the receiver does not interpret
	KindValue              // Bytes, an encoded TLA+ value
	KindBlob               // Blob
)

// Arg is one argument of an event. The receiver owns its Bytes, which share one allocation with their batch.
type Arg struct {
	Kind  Kind
	Int   int64
	Bytes []byte
	Blob  Blob
}

// payload is the part of the event that MaxEvent limits.
func (e *Event) payload() (bytes int) {
	for i := range e.Args {
		bytes += len(e.Args[i].Bytes)
	}
	return bytes
}
