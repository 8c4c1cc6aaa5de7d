package resp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/redcon"
)

const (
	maxCommandBytes = 2 << 20
	// redcon allocates the rest of the line for each word of an inline command.
	maxInlineBytes = 8 << 10

	maxBatch   = 256
	batchBytes = 1 << 20 // a batch is full once its commands reach this size
	readBytes  = 16 << 10
)

// A protocolError is input after which the start of the next command is unknown.
type protocolError string

func (e protocolError) Error() string { return "Protocol error: " + string(e) }

var errTooLarge = protocolError(fmt.Sprintf("command is larger than %d bytes", maxCommandBytes))

// A reader runs redcon's parser over a bounded buffer. redcon's own reader has no bound, and can panic.
type reader struct {
	from    io.Reader
	begun   func() // is told that part of a command has come, and the rest is awaited
	buffer  []byte
	pending []byte // the part of buffer that is not parsed yet
	words   [][]byte
}

// batch waits for a command, and returns it with those that came with it. An error follows the commands.
func (r *reader) batch() (commands [][]string, err error) {
	defer r.shrink()
	for size := 0; len(commands) < maxBatch && size < batchBytes; {
		command, length, err := r.parse()
		switch {
		case err != nil:
			return commands, err
		case length == 0 && len(commands) > 0:
			return commands, nil
		case length == 0:
			if err := r.fill(); err != nil {
				return nil, err
			}
		case len(command) > 0:
			commands = append(commands, command)
			size += length
		}
		r.pending = r.pending[length:]
	}
	return commands, nil
}

// shrink lets go of a buffer that grew for a large command, so that a connection that falls silent holds little.
func (r *reader) shrink() {
	if cap(r.buffer) > 4*readBytes && len(r.pending) <= 4*readBytes {
		r.buffer, r.words = bytes.Clone(r.pending), nil
		r.pending = r.buffer
	}
}

func (r *reader) fill() error {
	if len(r.pending) > 0 {
		r.begun()
	}
	r.buffer = slices.Grow(append(r.buffer[:0], r.pending...), readBytes)
	n, err := io.ReadAtLeast(r.from, r.buffer[len(r.buffer):min(cap(r.buffer), len(r.buffer)+4*readBytes)], 1)
	r.pending = r.buffer[:len(r.buffer)+n]
	return err
}

// parse returns the first pending command and the bytes that it takes, which are 0 if it has not all come.
func (r *reader) parse() (command []string, length int, err error) {
	if len(r.pending) == 0 {
		return nil, 0, nil
	}
	limit, tooLarge := maxCommandBytes, errTooLarge
	switch r.pending[0] {
	case '*':
	case '$': // redcon would take it for another database's protocol
		return nil, 0, protocolError("expected '*', got '$'")
	default:
		limit, tooLarge = maxInlineBytes, "too big inline request"
	}
	defer func() {
		if recover() != nil { // a length that is negative, or overflows
			err = protocolError("invalid bulk length")
		}
	}()
	window := r.pending[:min(len(r.pending), limit)]
	complete, words, _, rest, err := redcon.ReadNextCommand(window, r.words)
	switch {
	case err != nil:
		return nil, 0, protocolError(strings.TrimPrefix(err.Error(), "Protocol error: "))
	case !complete && len(window) == limit:
		return nil, 0, tooLarge
	case !complete:
		return nil, 0, nil
	case len(words) > 0 && (bytes.EqualFold(words[0], []byte("post")) || bytes.EqualFold(words[0], []byte("host:"))):
		return nil, 0, errHTTP
	}
	r.words = words
	for _, word := range words {
		command = append(command, string(word))
	}
	return command, len(window) - len(rest), nil
}

// errHTTP ends a connection without a word, as Redis does. Otherwise a web page could have a browser post commands.
var errHTTP = errors.New("an HTTP request")
