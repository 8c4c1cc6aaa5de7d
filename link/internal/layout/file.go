package layout

import (
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/mpcal-link/mpcal-link/internal/secure"
	"github.com/mpcal-link/mpcal-link/internal/usertext"
)

// clusterName has one spelling however an editor saves it, as the cluster's id depends on its bytes.
var clusterName = regexp.MustCompile(`^[\w.-]+$`)

// File is a cluster file: the same text on every machine.
type File struct {
	Name  string
	nodes []fileNode // node 1 first
	keys  Keys
	path  string
}

type fileNode struct {
	at      string
	entries map[string]entry
}

// entry is one "key = value". at is its file:line:column.
type entry struct {
	at, key, text string
	kind          unstable.Kind
}

func (e entry) unknown(tableHas string, known []string) error {
	return fmt.Errorf("%s: unknown key %s%s (%s %s)", e.at, e.key, usertext.Suggest(e.key, known), tableHas, strings.Join(known, ", "))
}

// ReadFile reads a cluster file, which must give every node an address for each key that is not optional.
func ReadFile(path string, keys Keys) (*File, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the cluster file: %w", err)
	}
	text, err := usertext.Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// The decoder finds every breach of TOML, and the parser under it knows where each key stands.
	if err := toml.Unmarshal([]byte(text), &map[string]any{}); err != nil {
		if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := mistake.Position()
			return nil, fmt.Errorf("%s:%d:%d: %s", path, line, column, usertext.TOMLMessage(mistake, text))
		}
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	f := &File{keys: keys, path: path}
	if err := f.parse([]byte(text)); err != nil {
		return nil, err
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) parse(text []byte) error {
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		expression := parser.Expression()
		e := f.entryOf(&parser, expression)
		switch {
		case expression.Kind == unstable.ArrayTable && e.key == "node":
			f.nodes = append(f.nodes, fileNode{at: e.at, entries: map[string]entry{}})
		case expression.Kind != unstable.KeyValue:
			return fmt.Errorf("%s: unknown table %s; begin each node with [[node]]", e.at, e.key)
		case len(f.nodes) > 0 && e.key != "id" && !slices.Contains(f.keys.All, e.key):
			return e.unknown("a node of this composition has", append([]string{"id"}, f.keys.All...))
		case len(f.nodes) > 0:
			f.nodes[len(f.nodes)-1].entries[e.key] = e
		case e.key != "name":
			return e.unknown("above its first [[node]], a cluster file has only", []string{"name"})
		case e.kind != unstable.String || !clusterName.MatchString(e.text):
			return fmt.Errorf("%s: name must be a string of ASCII letters, digits, dots, - and _", e.at)
		default:
			f.Name = e.text
		}
	}
	return parser.Error()
}

func (f *File) entryOf(parser *unstable.Parser, expression *unstable.Node) entry {
	var e entry
	var parts []string
	for key := expression.Key(); key.Next(); {
		if parts = append(parts, string(key.Node().Data)); e.at == "" {
			start := parser.Shape(key.Node().Raw).Start
			e.at = fmt.Sprintf("%s:%d:%d", f.path, start.Line, start.Column)
		}
	}
	e.key = strings.Join(parts, ".")
	if expression.Kind == unstable.KeyValue {
		e.kind, e.text = expression.Value().Kind, string(expression.Value().Data)
	}
	return e
}

// check also puts the nodes in the order of their ids.
func (f *File) check() error {
	count := len(f.nodes)
	switch {
	case f.Name == "":
		return fmt.Errorf("%s:1:1: the cluster needs a name, as in name = \"orders\", above its nodes", f.path)
	case count == 0:
		return fmt.Errorf("%s:1:1: the cluster has no [[node]]", f.path)
	case count > MaxNodes:
		return fmt.Errorf("%s: a cluster has at most %d nodes", f.nodes[MaxNodes].at, MaxNodes)
	}
	ordered := make([]fileNode, count)
	used := map[string]entry{}
	for _, node := range f.nodes {
		id, ok := node.entries["id"]
		if !ok {
			return fmt.Errorf("%s: this node has no id", node.at)
		}
		number, err := strconv.ParseInt(id.text, 0, 0)
		if id.kind != unstable.Integer || err != nil || number < 1 || int(number) > count {
			return fmt.Errorf("%s: id must be an integer from 1 to %d, the number of nodes", id.at, count)
		}
		if first := ordered[number-1]; first.entries != nil {
			return fmt.Errorf("%s: id %d is already taken, at %s", id.at, number, first.entries["id"].at)
		}
		ordered[number-1] = node
		for _, key := range f.keys.All {
			address, ok := node.entries[key]
			if !ok && slices.Contains(f.keys.Optional, key) {
				continue
			}
			if !ok {
				return fmt.Errorf("%s: node %d lacks %s = \"HOST:PORT\"", node.at, number, key)
			}
			if err := checkAddress(address); err != nil {
				return err
			}
			if first, taken := used[address.text]; taken {
				return fmt.Errorf("%s: %s is already taken, at %s", address.at, address.text, first.at)
			}
			used[address.text] = address
		}
	}
	f.nodes = ordered
	return nil
}

func checkAddress(e entry) error {
	host, port, err := net.SplitHostPort(e.text)
	if e.kind != unstable.String || err != nil || !secure.IsHost(host) {
		return fmt.Errorf("%s: %s must be a string of the form \"HOST:PORT\", not %q", e.at, e.key, e.text)
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return fmt.Errorf("%s: the port of %s must be from 1 to 65535, not %q", e.at, e.key, port)
	}
	if net.ParseIP(host).IsUnspecified() {
		return fmt.Errorf("%s: %s must be an address that other machines can dial, not %s", e.at, e.key, host)
	}
	return nil
}

// Count is the number of nodes.
func (f *File) Count() int { return len(f.nodes) }

// Addresses lists each node's, node 1 first, with "" for a listener that is left out.
func (f *File) Addresses() (nodes []Addresses) {
	for _, node := range f.nodes {
		addresses := Addresses{}
		for _, key := range f.keys.All {
			addresses[key] = node.entries[key].text
		}
		nodes = append(nodes, addresses)
	}
	return nodes
}

// Bind binds the sockets of one node. A listener that the file leaves out gets any free port on loopback.
func (f *File) Bind(node int) (*Layout, error) {
	l := &Layout{Nodes: f.Addresses(), Sockets: map[int]map[string]*os.File{}}
	for _, key := range f.keys.All {
		address, given := f.nodes[node-1].entries[key]
		if !given {
			address = entry{at: f.nodes[node-1].at, text: "127.0.0.1:0"}
		}
		if err := l.bind(node, key, address.text); err != nil {
			l.Close()
			return nil, fmt.Errorf("%s: %w", address.at, err)
		}
	}
	return l, nil
}
