package sets

import (
	"fmt"
	"strconv"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/internal/resp"
)

const (
	// maxKeyBytes leaves a member's key within what a durable map takes.
	maxKeyBytes = 64_000
	// maxRequestBytes, with the most that BatchBytes may be, leaves an update within what a port carries.
	maxRequestBytes = 8 << 20
	// keyOverhead is more than a key takes in an update, beyond its name and member.
	keyOverhead = 24
)

var (
	errShareOverflow = fmt.Errorf("%w this node's share of the counter", resp.ErrOverflow)
	errLargeSet      = fmt.Errorf("the members come to more than %d bytes, which is the limit for one reply", resp.MaxReplyBytes)
)

var commandShape = core.NewShape("type", "counter", "lo", "hi", "keys", "amount")

// A command is one of those in Commands.tla.
type command struct {
	verb, name string
	members    []string
	amount     int64
	size       int
}

var commands = map[string]resp.Command[command]{
	"sadd":      {Arity: -3, Adds: true, Parse: parser("sadd")},
	"srem":      {Arity: -3, Parse: parser("srem")},
	"sismember": {Arity: 3, Parse: parser("sismember")},
	"smembers":  {Arity: 2, Parse: parser("smembers")},
	"scard":     {Arity: 2, Parse: parser("scard")},
	"get":       {Arity: 2, Parse: parser("get")},
	"incrby":    {Arity: 3, Adds: true, Parse: parseIncrby},
}

// parser is for a name, and then any members. It keeps out what the provider would fail on again and again.
func parser(verb string) func(args []string) (command, error) {
	return func(args []string) (command, error) {
		c := command{verb: verb, name: args[0], members: args[1:]}
		longest := 0
		c.size = keyOverhead + len(c.name)
		for _, member := range c.members {
			longest = max(longest, len(member))
			c.size += keyOverhead + len(c.name) + len(member)
		}
		if length := len(c.name) + longest; length > maxKeyBytes {
			return c, fmt.Errorf("key is too long: %d bytes with its member, and the limit is %d", length, maxKeyBytes)
		}
		if c.size > maxRequestBytes {
			return c, fmt.Errorf("too many members: with the key they take %d bytes, and the limit for one command is %d", c.size, maxRequestBytes)
		}
		return c, nil
	}
}

func parseIncrby(args []string) (command, error) {
	amount, err := strconv.ParseInt(args[1], 10, 64)
	if err != nil || strconv.FormatInt(amount, 10) != args[1] { // Redis refuses "+1" and "01"
		return command{}, resp.ErrNotInteger
	}
	c, err := parser("incrby")(args[:1])
	c.amount = amount
	return c, err
}

func (c command) writes() bool { return c.verb == "sadd" || c.verb == "srem" || c.verb == "incrby" }

// prefix starts the keys of the set's members, and no others. Providers store these keys, so their form is fixed.
func (c command) prefix() string { return "s" + strconv.Itoa(len(c.name)) + ":" + c.name + "/" }

func (c command) value() core.Value {
	lo := c.prefix()
	hi := lo[:len(lo)-1] + "0" // the byte after "/"
	keys := make([]core.Value, len(c.members))
	for i, member := range c.members {
		keys[i] = core.String(lo + member)
	}
	return commandShape.Record(core.String(c.verb), core.String("c"+c.name), core.String(lo), core.String(hi), core.Tuple(keys...), core.Int(c.amount))
}

func (c command) reply(result core.Value) resp.Reply {
	value := result.Field("value")
	switch result.Field("kind").Text() {
	case "wrongtype":
		return resp.WrongType()
	case "overflow":
		return resp.Error(errShareOverflow)
	case "missing":
		return resp.Null()
	case "count":
		return resp.Bulk(strconv.FormatInt(value.Int(), 10))
	case "members":
		members, start := make([]resp.Reply, value.Len()), len(c.prefix())
		size := 0
		for i := range members {
			members[i] = resp.Bulk(value.At(i).At(0).Text()[start:])
			if size += len(members[i]); size > resp.MaxReplyBytes {
				return resp.Error(errLargeSet)
			}
		}
		return resp.Array(members)
	default:
		return resp.Int(value.Int())
	}
}
