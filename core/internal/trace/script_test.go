package trace

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// script writes the record of two nodes, on each of which Free runs as the provider p and as the consumer c.
type script struct {
	t       *testing.T
	dir     string
	logs    map[string]*record.Writer // by names such as p1
	digests map[byte]string
}

// recorded returns a record in which all four have started, and then done what the lines say.
// A line is a log's name and one of these. Its time is its place, unless it ends in @TIME.
//
//	read RESOURCE SENDER VALUE, write RESOURCE NODE VALUE, set NAME VALUE: a step, and a release unless a ? follows the name
//	start STREAM NAME=NUMBER...: what it finds stored is otherwise 0
//	commit, close STREAM, fail
func recorded(t *testing.T, lines string) string {
	s := &script{t: t, dir: t.TempDir(), logs: map[string]*record.Writer{}, digests: map[byte]string{}}
	for id := 1; id <= 2; id++ {
		s.addNode(id)
	}
	for i, line := range strings.Split("p1 start 1; p2 start 1; c1 start 1; c2 start 1;"+lines, ";") {
		line, at, late := strings.Cut(line, "@")
		if late {
			i = s.number(strings.TrimSpace(at))
		}
		s.add(strings.Fields(line), int64(i))
	}
	for _, log := range s.logs {
		must(t, log.Close())
	}
	return s.dir
}

func (s *script) addNode(id int) {
	for name, role := range map[string]string{"p": "provides", "c": "requires"} {
		sources, dir := map[string]string{}, filepath.Join(nodeDir(s.dir, id), name)
		for _, file := range []string{"Free.tla", "module.toml"} {
			text, err := os.ReadFile("testdata/" + file)
			must(s.t, err)
			sources[file] = strings.Replace(string(text), "provides", role, 1)
		}
		must(s.t, record.SaveSpec(dir, sources))
		log, err := record.Append(dir)
		must(s.t, err)
		s.logs[name+strconv.Itoa(id)], s.digests[name[0]] = log, record.Digest(sources)
	}
	text, err := json.Marshal(pluginv1.Recording{Format: pluginv1.RecordingFormat, Cluster: 7, Node: id, Nodes: 2,
		Modules: []pluginv1.RecordedModule{{Name: "p"}, {Name: "c"}},
		Links:   []pluginv1.RecordedLink{{Provider: pluginv1.RecordedEnd{Module: "p", Port: "port"}, Consumer: pluginv1.RecordedEnd{Module: "c", Port: "port"}}}})
	must(s.t, err)
	must(s.t, os.WriteFile(filepath.Join(nodeDir(s.dir, id), pluginv1.RecordingFile), text, 0o600))
}

func (s *script) number(text string) int {
	n, err := strconv.Atoi(text)
	must(s.t, err)
	return n
}

func opaque(n int) value.Value { return value.String(string(value.Encode(nil, value.Int(int64(n))))) }

// value reads an event as Name, Name:index, Name:cmd or Name:index:cmd.
func (s *script) value(text string, provider bool) value.Value {
	parts := strings.Split(text, ":")
	if text[0] < 'A' {
		v, err := config.ParseValue("script", text)
		must(s.t, err)
		return v
	}
	names, fields := []string{"event"}, []value.Value{value.String(parts[0])}
	for i, name := range map[string][]string{"Resume": {"index"}, "Propose": {"cmd"}, "Accept": {"index", "cmd"}}[parts[0]] {
		field := value.Int(int64(s.number(parts[i+1])))
		if name == "cmd" && provider {
			field = opaque(s.number(parts[i+1]))
		}
		names, fields = append(names, name), append(fields, field)
	}
	return value.NewShape(names...).Record(fields...)
}

func (s *script) add(words []string, time int64) {
	name, held := strings.CutSuffix(words[0], "?")
	log, id, args := s.logs[name], s.number(name[1:]), words[2:]
	step := &record.Step{Time: time, Resume: int(machine.Done)}
	switch words[1] {
	case "start":
		log.Add(s.start(name, time, args))
	case "commit":
		log.Add(record.Commit)
	case "close":
		log.Add(&record.Closed{Port: "port", Stream: int64(s.number(args[0]))})
	case "fail":
		log.Add(&record.Failed{Time: time, Reason: "assertion failed"})
	default:
		if words[1] == "set" && args[0] == "last" {
			step.Locals = []record.Named{{Name: "last", Value: s.value(args[1], false)}}
		} else if words[1] == "set" {
			step.Variables = []record.Named{{Name: "node-" + args[0], Value: value.Difference(s.value(args[1], false))}}
		} else {
			access := record.Access{Resource: args[0], Write: words[1] == "write", Value: s.value(args[2], name[0] == 'p')}
			index := s.number(args[1])
			if !access.Write {
				access.Sender, index = index, id
			}
			access.Index = []value.Value{value.Int(int64(index))}
			step.Accesses = []record.Access{access}
		}
		if log.Add(step); !held {
			log.Add(record.Release)
		}
	}
}

func (s *script) start(name string, time int64, args []string) *record.Start {
	id, zero := s.number(name[1:]), value.Int(0)
	start := &record.Start{Time: time, Cluster: 7, Node: id, Nodes: 2, Sources: s.digests[name[0]],
		Constants: []record.Named{{Name: "One", Value: opaque(1)}, {Name: "Two", Value: opaque(2)}},
		Streams:   []record.Named{{Name: "port", Value: s.value(args[0], false)}},
		Processes: []record.Process{{Instance: "node", Self: value.Int(int64(id)), Locals: []record.Named{{Name: "last", Value: zero}}}}}
	var given []record.Named
	for _, arg := range args[1:] {
		short, number, _ := strings.Cut(arg, "=")
		given = append(given, record.Named{Name: short, Value: s.value(number, false)})
	}
	start.Processes[0].Locals[0].Value = find(given, "last", zero)
	for short, name := range map[string]string{"kept": "node-kept", "lazy": "node-lazy", "sent": record.Sent("sure", 3-id), "taken": record.Taken("sure", 3-id)} {
		start.Initial = append(start.Initial, record.Named{Name: name, Value: zero})
		start.Found = append(start.Found, record.Named{Name: name, Value: record.Fingerprint(find(given, short, zero))})
	}
	return start
}
