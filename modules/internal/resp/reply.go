package resp

import (
	"errors"

	"github.com/tidwall/redcon"
)

// A Reply is the answer to one command, as it goes on the wire.
type Reply []byte

// OK is the status that a write returns.
func OK() Reply { return redcon.AppendOK(nil) }

// Null stands for a missing value.
func Null() Reply { return redcon.AppendNull(nil) }

// Int is an integer.
func Int(n int64) Reply { return redcon.AppendInt(nil, n) }

// Bulk is a string of any bytes.
func Bulk(text string) Reply { return redcon.AppendBulkString(nil, text) }

// Array is a list.
func Array(items []Reply) Reply {
	array := redcon.AppendArray(nil, len(items))
	for _, item := range items {
		array = append(array, item...)
	}
	return array
}

// Error is a plain ERR, which no client takes as a reason to send the command again.
func Error(err error) Reply { return redcon.AppendError(nil, "ERR "+err.Error()) }

// WrongType refuses a command on a key that holds another kind of value.
func WrongType() Reply {
	return redcon.AppendError(nil, "WRONGTYPE Operation against a key holding the wrong kind of value")
}

// Errors in Redis's own words.
var (
	ErrSyntax     = errors.New("syntax error")
	ErrNotInteger = errors.New("value is not an integer or out of range")
	ErrOverflow   = errors.New("increment or decrement would overflow")
	// ErrArity is for a Parse that wants more of its arguments than Arity can say. The client is told the command's name.
	ErrArity = errors.New("wrong number of arguments")
)
