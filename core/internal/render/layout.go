package render

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// width is how long a construct may be and still take one line, wherever on the line it starts.
const width = 80

// block is lines that keep their alignment wherever they are put, as TLA+'s bulleted lists need.
type block []string

func word(s string) block { return block{s} }

func (b block) String() string { return strings.Join(b, "\n") }

// beside starts each part where the last line of the one before ends.
func beside(parts ...block) block {
	joined := block{""}
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		last := len(joined) - 1
		margin := ""
		if len(part) > 1 {
			margin = strings.Repeat(" ", utf8.RuneCountInString(joined[last]))
		}
		joined[last] += part[0]
		for _, line := range part[1:] {
			joined = append(joined, margin+line)
		}
	}
	return joined
}

func (b block) within(before, after string) block { return beside(word(before), b, word(after)) }

func (b block) indented() block { return b.within("  ", "") }

func above(parts ...block) block { return slices.Concat(parts...) }

// fill puts the parts on one line with spaces between them if they fit, and otherwise one above the other.
func fill(parts ...block) block {
	lines, size := above(parts...), 0
	for _, line := range lines {
		size += len(line) + 1
	}
	if len(lines) != len(parts) || size > width {
		return lines
	}
	return word(strings.Join(lines, " "))
}

// hang is fill for a head and its body, which is indented if it goes below.
func hang(head, body block) block {
	if line := fill(head, body); len(line) == 1 {
		return line
	}
	return above(head, body.indented())
}

// commas lists the items, as many to a line as fit.
func commas(items []block) block {
	var lines block
	open := false // the last line may take another item
	for i, item := range items {
		if i < len(items)-1 {
			item = item.within("", ",")
		}
		if last := len(lines) - 1; open && len(item) == 1 && len(lines[last])+len(item[0]) < width {
			lines[last] += " " + item[0]
			continue
		}
		lines, open = append(lines, item...), len(item) == 1
	}
	return lines
}

func bullets(bullet string, items []block) block {
	var lines block
	for _, item := range items {
		lines = append(lines, item.within(bullet+" ", "")...)
	}
	return lines
}

func each[T any](items []T, write func(T) block) []block {
	blocks := make([]block, len(items))
	for i, item := range items {
		blocks[i] = write(item)
	}
	return blocks
}
