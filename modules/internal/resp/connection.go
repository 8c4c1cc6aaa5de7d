package resp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/tidwall/redcon"

	"github.com/mpcal-link/mpcal-link/modules/internal/ration"
)

// lingerLimit bounds how long a client that has been refused may go on sending.
const lingerLimit = 2 * time.Second

var (
	errInMulti        = errors.New("not run: it follows MULTI, and transactions are not supported; send DISCARD")
	errDiskFull       = errors.New("not run: this node's disk is nearly full; reads and deletes go on")
	errTooManyClients = errors.New("max number of clients reached")
)

// A connection is what the server remembers of one client.
type connection[Op any] struct {
	*server[Op]
	conn    *ration.Conn
	late    time.Duration // how long the node kept the commands waiting before it read them
	limit   *time.Timer   // of the present batch
	inMulti bool
	quit    bool
	stalled bool // it has waited out the time limit, and the store has not caught up since
}

func (s *server[Op]) converse(ctx context.Context, conn *ration.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	in, out := reader{from: conn, begun: conn.Receiving}, newWriter(conn, s.crew)
	defer out.flush()
	for c := (connection[Op]{server: s, conn: conn, limit: time.NewTimer(timeLimit)}); ; {
		commands, err := in.batch()
		_, malformed := errors.AsType[protocolError](err)
		var room ration.Share
		room, c.late = conn.Received()
		gone := c.answer(ctx, commands, out) != nil
		if room.Return(); gone || err != nil && !malformed {
			return
		}
		if malformed && !c.quit {
			_ = out.send(Error(err))
		}
		if malformed || c.quit {
			hangUp(conn.Conn, out)
			return
		}
	}
}

// hangUp lets the client read its last replies. Closing a socket with unread input would reset it, and lose them.
func hangUp(conn net.Conn, out *writer) {
	_ = conn.SetDeadline(time.Now().Add(lingerLimit))
	go func() {
		out.flush()
		if tcp, ok := conn.(interface{ CloseWrite() error }); ok {
			_ = tcp.CloseWrite()
		}
	}()
	_, _ = io.Copy(io.Discard, conn)
}

// answer gives all that the commands ask of the store to it at once. It fails if the client has gone.
func (c *connection[Op]) answer(ctx context.Context, commands [][]string, out *writer) error {
	var replies []Reply
	var ops []Op
	var places []int
	for _, command := range commands {
		op, reply := c.interpret(command[0], command[1:])
		if reply == nil {
			ops, places = append(ops, op), append(places, len(replies))
		}
		if replies = append(replies, reply); c.quit {
			break
		}
	}
	sent := 0
	var room ration.Share // of the replies that are not yet the writer's
	defer func() { room.Return() }()
	for len(ops) > 0 {
		if err := out.send(replies[sent:places[0]]...); err != nil {
			return err
		}
		room.Return()
		clear(replies[sent:places[0]])
		sent = places[0]
		var results []Reply
		results, room = c.runWithRoom(ctx, ops)
		for i, result := range results {
			replies[places[i]] = result
		}
		ops, places = ops[len(results):], places[len(results):]
	}
	return out.send(replies[sent:]...)
}

// interpret returns an operation for the store, or else the reply.
func (c *connection[Op]) interpret(word string, args []string) (op Op, reply Reply) {
	name := lower(word)
	command, known := c.Commands[name]
	err := ErrArity
	switch {
	case name == "quit":
		c.quit = true
		return op, OK()
	case name == "multi", name == "exec", name == "discard":
		// Clients send a whole transaction before they read. Its commands must not run one by one.
		c.inMulti = name == "multi"
		err = unknown(word, args)
	case c.inMulti:
		err = errInMulti
	case name == "ping" && len(args) == 0:
		return op, redcon.AppendString(nil, "PONG")
	case name == "ping", name == "echo": // redis-cli --pipe ends with an ECHO
		if len(args) == 1 {
			return op, Bulk(args[0])
		}
	case !known:
		err = unknown(word, args)
	case len(args)+1 == command.Arity, command.Arity < 0 && len(args)+1 >= -command.Arity:
		if op, err = command.Parse(args); err != nil {
			break
		}
		if !command.Adds || !c.DiskFull() {
			return op, nil
		}
		err = errDiskFull
	}
	if errors.Is(err, ErrArity) {
		err = fmt.Errorf("%w for '%s' command", ErrArity, name)
	}
	return op, Error(err)
}

// lower folds ASCII alone, as Redis does.
func lower(word string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, word)
}

// Is reports whether an argument is the option with a name in lower case, such as "nx".
func Is(arg, option string) bool { return len(arg) == len(option) && lower(arg) == option }

// unknown is worded and cut as in Redis 7.
func unknown(name string, args []string) error {
	const room = 128
	cut := func(text string, length int) string {
		text, _, _ = strings.Cut(text, "\x00")
		return text[:min(len(text), length)]
	}
	var shown string
	for i := 0; i < len(args) && len(shown) < room; i++ {
		shown += "'" + cut(args[i], room-len(shown)) + "' "
	}
	return fmt.Errorf("unknown command '%s', with args beginning with: %s", cut(name, room), shown)
}
