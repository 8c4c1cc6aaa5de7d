package manifest

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/internal/usertext"
)

// positions holds where each key is first written, and where its string starts, by its path.
type positions struct {
	key, text map[string]source.Pos
	undecoded []source.Pos // the strings that were not UTF-8
}

const pathSeparator = "\x00"

func pathOf(keys []string) string { return strings.Join(keys, pathSeparator) }

// Pos returns where a key is written or, if it is not, the nearest table around it.
func (m *Manifest) Pos(keys ...string) source.Pos {
	for ; len(keys) > 0; keys = keys[:len(keys)-1] {
		if pos, found := m.keys.key[pathOf(keys)]; found {
			return pos
		}
	}
	return source.Pos{File: m.File.Path, Line: 1, Column: 1}
}

// TextPos returns where the text of a key's string starts.
func (m *Manifest) TextPos(keys ...string) source.Pos {
	if pos, found := m.keys.text[pathOf(keys)]; found {
		return pos
	}
	return m.Pos(keys...)
}

// findKeys reads as far as the syntax is good: the decoder reports the rest.
func findKeys(file, text string) positions {
	found := positions{key: map[string]source.Pos{}, text: map[string]source.Pos{}}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	at := func(node *unstable.Node, skip int) source.Pos {
		start := parser.Shape(node.Raw).Start
		return source.Pos{File: file, Line: start.Line, Column: start.Column + skip}
	}
	var visit func(path []string, node *unstable.Node) []string
	visit = func(path []string, node *unstable.Node) []string {
		for keys := node.Key(); keys.Next(); {
			path = append(slices.Clip(path), string(keys.Node().Data))
			if _, known := found.key[pathOf(path)]; !known {
				found.key[pathOf(path)] = at(keys.Node(), 0)
			}
		}
		if node.Kind != unstable.KeyValue {
			return path
		}
		switch v := node.Value(); v.Kind {
		case unstable.String:
			found.text[pathOf(path)] = at(v, len(`"`))
			if strings.Contains(string(v.Data), usertext.Undecoded) {
				found.undecoded = append(found.undecoded, at(v, 0))
			}
		case unstable.InlineTable:
			for entries := v.Children(); entries.Next(); {
				visit(path, entries.Node())
			}
		}
		return path
	}
	for table := []string(nil); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(table, node)
		} else {
			table = visit(nil, node)
		}
	}
	return found
}
