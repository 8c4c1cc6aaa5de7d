// Package pieces turns a stream of bytes into a series of messages, and back.
package pieces

import (
	"errors"
	"io"
)

// Each passes on all of r, in pieces of 1 to size bytes that send may keep.
func Each(r io.Reader, size int, send func([]byte) error) error {
	for {
		piece := make([]byte, size)
		count, err := r.Read(piece)
		if count > 0 {
			if err := send(piece[:count]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// Join reads the pieces that next yields, until it fails. It ends with io.EOF if next does.
func Join(next func() ([]byte, error)) io.Reader { return &reader{next: next} }

type reader struct {
	next func() ([]byte, error)
	rest []byte
	err  error
}

func (r *reader) Read(into []byte) (int, error) {
	for len(r.rest) == 0 && r.err == nil {
		r.rest, r.err = r.next()
	}
	if r.err != nil {
		return 0, r.err
	}
	count := copy(into, r.rest)
	r.rest = r.rest[count:]
	return count, nil
}
