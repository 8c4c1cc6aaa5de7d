// Package source reads the files that users write, and points at places in them.
package source

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/internal/usertext"
)

// maxBytes bounds a spec, a configuration or a manifest.
const maxBytes = 16 << 20

// Read returns a file's text with "\n" line ends, whichever way an editor saved it.
func Read(path string) (string, error) { return read(path, maxBytes) }

// ReadOutput is Read for a file that mpcal-link wrote, which may be of any size.
func ReadOutput(path string) (string, error) { return read(path, math.MaxInt64-1) }

func read(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(raw)) > limit {
		return "", fmt.Errorf("%s: the file is too large: the limit is %d MiB", path, limit>>20)
	}
	text, err := usertext.Decode(raw)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Pos is a place in a file. Lines and columns count from 1.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Error is a mistake at a position.
type Error struct {
	Pos     Pos
	Message string
}

// Errorf describes a mistake at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message }

// Errors collects mistakes, so that one run reports them all.
type Errors []*Error

// Add records a mistake at pos.
func (e *Errors) Add(pos Pos, format string, args ...any) {
	*e = append(*e, Errorf(pos, format, args...))
}

// Err returns the mistakes in file order without repeats, or nil if there are none.
func (e Errors) Err() error {
	if len(e) == 0 {
		return nil
	}
	sorted := slices.Clone(e)
	slices.SortFunc(sorted, func(a, b *Error) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(sorted, func(a, b *Error) bool { return *a == *b })
}

func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, err := range e {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

// Suggest returns "; did you mean X?" if one of the known names is close to name, or else "".
func Suggest(name string, known []string) string { return usertext.Suggest(name, known) }
