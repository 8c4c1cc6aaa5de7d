package source

import "strings"

// Span is a stretch of one file. End is the place just after it.
type Span struct{ Start, End Pos }

// Pos returns where the span starts.
func (s Span) Pos() Pos { return s.Start }

// Extent returns the span itself, for the nodes that embed it.
func (s Span) Extent() Span { return s }

// File is the text of a file that was read.
type File struct {
	Path, Text string
}

// Quote returns the part of the file that span covers.
func (f File) Quote(span Span) string {
	start := f.offset(span.Start)
	return f.Text[start:max(start, f.offset(span.End))]
}

func (f File) offset(pos Pos) int {
	rest := f.Text
	for line := 1; line < pos.Line && rest != ""; line++ {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	column := 1
	for i := range rest {
		if column >= pos.Column {
			return len(f.Text) - len(rest) + i
		}
		column++
	}
	return len(f.Text)
}

// Before reports whether p comes before q in their file.
func (p Pos) Before(q Pos) bool { return p.Line < q.Line || p.Line == q.Line && p.Column < q.Column }
