package translate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// edit replaces a stretch of a file.
type edit struct {
	source.Span
	text string
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// splice applies edits that do not overlap. The new text takes the file's kind of line end.
func splice(text string, edits []edit) string {
	ends := lineEnd.FindAllStringIndex(text, -1)
	offset := func(pos source.Pos) (at int) {
		if pos.Line > 1 {
			at = ends[pos.Line-2][1]
		}
		for range pos.Column - 1 {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
		}
		return at
	}
	edits = slices.Clone(edits)
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(offset(a.Start)-offset(b.Start), offset(a.End)-offset(b.End)) })
	var b strings.Builder
	done, newline := 0, cmp.Or(lineEnd.FindString(text), "\n")
	for _, e := range edits {
		b.WriteString(text[done:offset(e.Start)])
		b.WriteString(strings.ReplaceAll(e.text, "\n", newline))
		done = offset(e.End)
	}
	return b.String() + text[done:]
}

// asSaved returns a file's own bytes, so that an edit leaves the rest of them alone.
// A file with a byte order mark comes back decoded, since TLC reads only UTF-8.
func asSaved(file source.File) (string, error) {
	raw, err := os.ReadFile(file.Path)
	text := strings.TrimPrefix(string(raw), "\ufeff")
	if utf8.RuneCountInString(lineEnd.ReplaceAllString(text, "\n")) != utf8.RuneCountInString(file.Text) {
		text = file.Text
	}
	return text, err
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}

// replace gives a file new contents, all at once or not at all. It keeps its permissions, and any link to it.
func replace(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode(); !mode.IsRegular() || mode&0o200 == 0 {
			return fmt.Errorf("%s is not a file that can be written", path)
		}
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".translate-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return os.Rename(file.Name(), path)
}
