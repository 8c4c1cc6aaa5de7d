package redisapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
	"github.com/mpcal-link/mpcal-link/modules/internal/resp"
)

// A command is an operation of Redis.tla, and the way to word its result.
type command struct {
	op     core.Value
	writes bool
	reply  func(result core.Value) resp.Reply
}

var commands = map[string]resp.Command[command]{
	"get":    {Arity: 2, Parse: read(typeGet, func(found core.Value) resp.Reply { return optional(found.At(0)) })},
	"mget":   {Arity: -2, Parse: read(typeGet, optionals)},
	"exists": {Arity: -2, Parse: read(typeExists, count)},
	"set":    {Arity: -3, Adds: true, Parse: set},
	"mset":   {Arity: -3, Adds: true, Parse: func(args []string) (command, error) { return store(args, always) }},
	"del":    {Arity: -2, Parse: del},
	"incr":   {Arity: 2, Adds: true, Parse: incr},
}

var (
	keysShape = core.NewShape("type", "keys")
	setShape  = core.NewShape("type", "pairs", "condition")
	incrShape = core.NewShape("type", "key")

	typeGet, typeExists        = core.String("GET"), core.String("EXISTS")
	typeSet, typeDel, typeIncr = core.String("SET"), core.String("DEL"), core.String("INCR")
)

// The conditions of a SET.
const (
	always  = "always"
	absent  = "absent"
	present = "present"
)

// otherSetOptions are those that Redis has and the store has not.
var otherSetOptions = []string{"ex", "px", "exat", "pxat", "keepttl", "get"}

func read(opType core.Value, reply func(core.Value) resp.Reply) func([]string) (command, error) {
	return func(keys []string) (command, error) {
		return command{op: keysShape.Record(opType, kvspec.TupleOf(keys, core.String)), reply: reply}, checkKeys(keys...)
	}
}

func set(args []string) (command, error) {
	condition := always
	for _, option := range args[2:] {
		switch {
		case resp.Is(option, "nx") && condition != present:
			condition = absent
		case resp.Is(option, "xx") && condition != absent:
			condition = present
		case slices.ContainsFunc(otherSetOptions, func(name string) bool { return resp.Is(option, name) }):
			return command{}, fmt.Errorf("%w: SET takes NX or XX here, and %s is not supported", resp.ErrSyntax, strings.ToUpper(option))
		default:
			return command{}, resp.ErrSyntax
		}
	}
	return store(args[:2], condition)
}

// store takes keys and values in turn.
func store(args []string, condition string) (command, error) {
	if len(args)%2 != 0 {
		return command{}, resp.ErrArity
	}
	pairs := make([]core.Value, 0, len(args)/2)
	for pair := range slices.Chunk(args, 2) {
		if err := checkKeys(pair[0]); err != nil {
			return command{}, err
		}
		pairs = append(pairs, kvspec.TupleOf(pair, core.String))
	}
	return command{setShape.Record(typeSet, core.Tuple(pairs...), core.String(condition)), true, okOrNull}, nil
}

func del(keys []string) (command, error) {
	return command{keysShape.Record(typeDel, kvspec.TupleOf(keys, core.String)), true, count}, checkKeys(keys...)
}

func incr(args []string) (command, error) {
	reply := func(digits core.Value) resp.Reply { return resp.Reply(":" + digits.Text() + "\r\n") }
	return command{incrShape.Record(typeIncr, core.String(args[0])), true, reply}, checkKeys(args[0])
}

// checkKeys keeps out what would be decided and then fail on every replica.
func checkKeys(keys ...string) error {
	for _, key := range keys {
		if len(key) > kvspec.MaxKeyBytes {
			return fmt.Errorf("key is too long: %d bytes, and the limit is %d", len(key), kvspec.MaxKeyBytes)
		}
	}
	return nil
}

func count(n core.Value) resp.Reply { return resp.Int(n.Int()) }

func okOrNull(done core.Value) resp.Reply {
	if done.Bool() {
		return resp.OK()
	}
	return resp.Null()
}

func optional(found core.Value) resp.Reply {
	if found.Len() == 0 {
		return resp.Null()
	}
	return resp.Bulk(found.At(0).Text())
}

func optionals(found core.Value) resp.Reply {
	items := make([]resp.Reply, found.Len())
	for i := range items {
		items[i] = optional(found.At(i))
	}
	return resp.Array(items)
}
