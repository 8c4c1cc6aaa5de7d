package sim

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/mpcal-link/mpcal-link/core"
)

// A counter never forgets a write, so it shows any that is lost or applied twice.
var (
	registers = []string{"a", "b", "c"}
	counters  = []string{"m", "n"}
	allKeys   = slices.Concat(registers, counters)

	kvRequest  = core.NewShape("kind", "size", "op")
	kvPipeline = core.NewShape("type", "room", "commands")
	kvKeys     = core.NewShape("type", "keys")
	kvIncr     = core.NewShape("type", "key")
	kvSet      = core.NewShape("type", "pairs", "condition")
)

type kvClients struct {
	tour
	history map[string][]porcupine.Operation // by key, in the order of the calls
	sets    int
}

type kvCall struct {
	verb, key, value string
	// A write that was not answered may take effect at any time. Of those that look alike, it is enough to try
	// the earlier first, so they are numbered from 1.
	alike int
}

func kvWorkload(r *run) workload {
	k := &kvClients{tour: tour{run: r}, history: map[string][]porcupine.Operation{}}
	r.startClients(40*time.Millisecond, func(n *node, next func()) {
		k.sets++
		get, incr := kvCall{verb: "GET", key: pick(r, allKeys...)}, kvCall{verb: "INCR", key: pick(r, counters...)}
		set := kvCall{verb: "SET", key: pick(r, registers...), value: strconv.Itoa(k.sets) + strings.Repeat(".", r.random.IntN(40))}
		k.perform(n, pick(r, get, get, get, incr, incr, set, set, kvCall{verb: "DEL", key: set.key}), next)
	})
	return k
}

func (c kvCall) request(readKind string) core.Value {
	verb, key, kind := core.String(c.verb), core.String(c.key), "write"
	command := kvKeys.Record(verb, core.Tuple(key))
	switch c.verb {
	case "GET":
		kind = readKind
	case "INCR":
		command = kvIncr.Record(verb, key)
	case "SET":
		command = kvSet.Record(verb, core.Tuple(core.Tuple(key, core.String(c.value))), core.String("always"))
	}
	return kvRequest.Record(core.String(kind), core.Int(int64(len(c.value))+1),
		kvPipeline.Record(core.String("pipeline"), core.Int(1<<20), core.Tuple(command)))
}

func (k *kvClients) perform(n *node, c kvCall, next func()) {
	place := len(k.history[c.key])
	k.history[c.key] = append(k.history[c.key], porcupine.Operation{Input: c, Call: int64(k.now), Return: math.MaxInt64})
	readKind := "read"
	if k.plant == localReads {
		readKind = "local"
	}
	n.ask(c.request(readKind), func(reply core.Value) {
		defer next()
		if reply.Field("error").Text() == "reply lost" {
			return
		}
		shown := ""
		switch result := reply.Field("result").At(0).Field("result"); {
		case c.verb == "INCR":
			shown = result.Text()
		case c.verb == "GET" && result.At(0).Len() > 0:
			shown = result.At(0).At(0).Text()
		}
		op := &k.history[c.key][place]
		op.Output, op.Return = shown, int64(k.now)
	}, next)
}

func (k *kvClients) conclude() {
	k.visit(k.nodes, func(n *node, next func()) {
		for _, key := range allKeys {
			then := next
			next = func() { k.perform(n, kvCall{verb: "GET", key: key}, then) }
		}
		k.perform(n, kvCall{verb: "INCR", key: counters[0]}, next)
	})
}

type kvState struct {
	value string
	alike int // how many of those have taken effect
}

var kvModel = porcupine.Model{
	Init: func() any { return kvState{} },
	Step: func(state, input, output any) (bool, any) {
		s, c := state.(kvState), input.(kvCall)
		if c.alike > 0 {
			if s.alike++; s.alike != c.alike {
				return false, s
			}
		}
		switch c.verb {
		case "SET", "DEL":
			s.value = c.value
			return true, s
		case "INCR":
			count, _ := strconv.Atoi(s.value)
			s.value = strconv.Itoa(count + 1)
		}
		return output == nil || output == s.value, s
	},
}

func (k *kvClients) verify() error {
	for _, key := range slices.Sorted(maps.Keys(k.history)) {
		if ops := telling(k.history[key]); !porcupine.CheckOperations(kvModel, ops) {
			for _, op := range ops {
				c := op.Input.(kvCall)
				k.note(k, "%s %s %s from %.6f to %.6f gave %q", c.verb, key, c.value, float64(op.Call)/1e9, float64(op.Return)/1e9, op.Output)
			}
			return fmt.Errorf("the history of the key %s is not linearizable", key)
		}
	}
	return nil
}

// telling leaves out the unanswered calls that may as well have had no effect, and numbers those that look alike.
func telling(history []porcupine.Operation) (ops []porcupine.Operation) {
	alike := 0
	for _, op := range history {
		switch c := op.Input.(kvCall); {
		case op.Output != nil:
		case c.verb == "INCR" || c.verb == "DEL":
			alike++
			c.alike = alike
			op.Input = c
		case c.verb == "GET" || !slices.ContainsFunc(history, func(read porcupine.Operation) bool { return read.Output == c.value }):
			continue
		}
		ops = append(ops, op)
	}
	return ops
}
