package load

import (
	"cmp"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// Text returns a part of the spec as it is written, or "" if that is in a standard module.
func (s *Spec) Text(span source.Span) string {
	for _, file := range s.Files {
		if file.Path == span.Start.File {
			return file.Quote(span)
		}
	}
	return ""
}

// Quote returns a part of the spec on one line, for a message.
func (s *Spec) Quote(span source.Span) string {
	return cmp.Or(strings.Join(strings.Fields(s.Text(span)), " "), "(in a standard module)")
}
