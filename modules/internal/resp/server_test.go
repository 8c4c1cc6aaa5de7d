package resp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/mpcal-link/mpcal-link/modules/internal/ration"
)

// A journal is a store whose one command, ADD, appends a word and returns how many there are. It stops after "pause".
type journal struct {
	open chan struct{} // Run waits until it is closed

	mu      sync.Mutex
	words   []string
	batches []int
}

func (j *journal) run(ctx context.Context, words []string, _ int) (replies []Reply, _ error) {
	select {
	case <-j.open:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.batches = append(j.batches, len(words))
	for _, word := range words {
		j.words = append(j.words, word)
		replies = append(replies, Int(int64(len(j.words))))
		if word == "pause" {
			break
		}
	}
	return replies, nil
}

// pipes is a listener whose connections have no buffer, and run on the test's own clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return nil }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

type client struct {
	*testing.T
	net.Conn
	in *bufio.Reader
}

// serve runs a test against a journal, which starts out not answering.
func serve(t *testing.T, test func(t *testing.T, j *journal, dial func() client)) {
	synctest.Test(t, func(t *testing.T) {
		j, listener := &journal{open: make(chan struct{})}, make(pipes)
		add := Command[string]{Arity: 2, Parse: func(args []string) (string, error) {
			if Is(args[0], "bad") {
				return "", ErrSyntax
			}
			return args[0], nil
		}}
		go func() {
			if err := (Store[string]{Commands: map[string]Command[string]{"add": add}, Run: j.run}).serve(t.Context(), listener); err != nil {
				t.Error(err)
			}
		}()
		test(t, j, func() client {
			near, far := net.Pipe()
			listener <- far
			return client{t, near, bufio.NewReader(near)}
		})
	})
}

// exchange writes all of its input before it reads.
func (c client) exchange(input string, want ...string) {
	c.Helper()
	if _, err := io.WriteString(c, input); err != nil {
		c.Fatal(err)
	}
	for i, line := range want {
		if got, err := c.in.ReadString('\n'); got != line+"\r\n" {
			c.Fatalf("line %d is %q (%v), want %q", i+1, got, err, line)
		}
	}
}

func (c client) wantClosed() {
	c.Helper()
	if rest, err := io.ReadAll(c.in); len(rest) > 0 || err != nil {
		c.Fatalf("got %q (%v), want the end", rest, err)
	}
}

func wantSame[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestAPipelineIsOneBatchAndKeepsItsOrder(t *testing.T) {
	serve(t, func(t *testing.T, j *journal, dial func() client) {
		close(j.open)
		c := dial()
		c.exchange("*2\r\n$3\r\nAdD\r\n$3\r\na\r\n\r\nPING\r\n\r\n*0\r\nadd BAD\r\nadd\r\nhello 3\r\nECHO\r\nping x\r\nadd b\r\nquit\r\nadd c\r\n",
			":1", "+PONG", "-ERR syntax error", "-ERR wrong number of arguments for 'add' command",
			"-ERR unknown command 'hello', with args beginning with: '3' ", "-ERR wrong number of arguments for 'echo' command",
			"$1", "x", ":2", "+OK")
		c.wantClosed()
		wantSame(t, j.words, "a\r\n", "b")
		wantSame(t, j.batches, 2)
	})
}

func TestAStoreThatStopsEarlyIsGivenTheRest(t *testing.T) {
	serve(t, func(t *testing.T, j *journal, dial func() client) {
		close(j.open)
		dial().exchange("ping\r\nadd a\r\nadd pause\r\nping\r\nadd pause\r\nadd b\r\nping\r\n", "+PONG", ":1", ":2", "+PONG", ":3", ":4", "+PONG")
		wantSame(t, j.batches, 4, 2, 1)
	})
}

func TestAClientMayWriteALongPipelineBeforeItReads(t *testing.T) {
	serve(t, func(t *testing.T, j *journal, dial func() client) {
		close(j.open)
		var want []string
		for i := range 20_000 {
			want = append(want, fmt.Sprint(":", i+1))
		}
		dial().exchange(strings.Repeat("add a\r\n", len(want)), want...)
		if largest := slices.Max(j.batches); largest != maxBatch {
			t.Fatalf("the largest batch is %d, want %d", largest, maxBatch)
		}
	})
}

func TestAClientThatNeverReadsIsPushedBack(t *testing.T) {
	serve(t, func(t *testing.T, _ *journal, dial func() client) {
		c, echo := dial(), Array([]Reply{Bulk("echo"), Bulk(strings.Repeat("x", 1<<20))})
		_ = c.SetWriteDeadline(time.Now().Add(time.Hour))
		for sent := 0; sent < 2*ration.PoolBytes; sent += len(echo) {
			if _, err := c.Write(echo); err != nil {
				dial().exchange("ping\r\n", "+PONG")
				return
			}
		}
		t.Fatal("the server took it all")
	})
}

func TestAClientThatStallsIsCutOffOnlyWhenOthersNeedItsRoom(t *testing.T) {
	serve(t, func(t *testing.T, _ *journal, dial func() client) {
		text := strings.Repeat("x", 1<<20)
		echo, slow := string(Array([]Reply{Bulk("echo"), Bulk(text)})), make([]client, 32)
		for i := range slow {
			slow[i] = dial()
			slow[i].exchange(echo[:200_000])
		}
		time.Sleep(time.Hour)
		slow[0].exchange(echo[200_000:], "$1048576", text)
		slow[0].exchange(echo[:200_000])
		dial().exchange(echo, "$1048576", text)
		slow[1].wantClosed()
	})
}

func TestACommandMayArriveByteByByte(t *testing.T) {
	in := reader{begun: func() {}, from: iotest.OneByteReader(strings.NewReader("*2\r\n$3\r\nadd\r\n$0\r\n\r\nadd 'a b'\r\n"))}
	for _, want := range []string{"", "a b"} {
		commands, err := in.batch()
		if len(commands) != 1 || err != nil {
			t.Fatalf("got %q (%v)", commands, err)
		}
		wantSame(t, commands[0], "add", want)
	}
}

// FuzzReader checks that the commands do not depend on how the bytes were cut up.
func FuzzReader(f *testing.F) {
	f.Add("*2\r\n$3\r\nadd\r\n$0\r\n\r\nadd 'a b' \"c\\n\"\r\n*0\r\n\r\nping\n")
	f.Add("*1\r\n$9223372036854775807\r\nx\r\n")
	all := func(from io.Reader) (commands [][]string) {
		for in := (reader{from: from, begun: func() {}}); ; {
			batch, err := in.batch()
			if commands = append(commands, batch...); err != nil {
				return commands
			}
		}
	}
	f.Fuzz(func(t *testing.T, input string) {
		whole, trickled := all(strings.NewReader(input)), all(iotest.OneByteReader(strings.NewReader(input)))
		if !slices.EqualFunc(whole, trickled, slices.Equal) {
			t.Errorf("at once it is %q, and byte by byte %q", whole, trickled)
		}
	})
}

func TestMalformedInputEndsOnlyItsConnection(t *testing.T) {
	for input, want := range map[string]string{
		"*1\r\n$9223372036854775807\r\nx\r\n": "invalid bulk length",
		"*1\r\n$-2\r\nx\r\n":                  "invalid bulk length",
		"*1\r\n$1\r\nxyz\r\n":                 "invalid bulk length",
		"*x\r\n":                              "invalid multibulk length",
		"*1\r\n:1\r\n":                        "expected '$', got ':'",
		"$4 ping\r\n":                         "expected '*', got '$'",
		"add \"a\r\n":                         "unbalanced quotes in request",
		strings.Repeat("a ", maxInlineBytes):  "too big inline request",
		string(Array([]Reply{Bulk("add"), Bulk(strings.Repeat("x", maxCommandBytes))})): "command is larger than 2097152 bytes",
	} {
		serve(t, func(t *testing.T, j *journal, dial func() client) {
			close(j.open)
			c := dial()
			c.exchange("add a\r\n"+input+"add b\r\n", ":1", "-ERR Protocol error: "+want)
			c.wantClosed()
			dial().exchange("add c\r\n", ":2")
		})
	}
}

func TestTheBodyOfAnHTTPRequestIsNotRun(t *testing.T) {
	serve(t, func(t *testing.T, j *journal, dial func() client) {
		close(j.open)
		c := dial()
		c.exchange("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nadd a\r\n")
		c.wantClosed()
		wantSame(t, j.words)
	})
}

func TestATransactionIsRefusedWhole(t *testing.T) {
	serve(t, func(t *testing.T, j *journal, dial func() client) {
		close(j.open)
		dial().exchange("MULTI\r\nadd a\r\nEXEC\r\nadd b\r\n", "-ERR unknown command 'MULTI', with args beginning with: ",
			"-ERR "+errInMulti.Error(), "-ERR unknown command 'EXEC', with args beginning with: ", ":1")
		wantSame(t, j.words, "b")
	})
}

func TestNothingOvertakesACommandThatTimedOut(t *testing.T) {
	serve(t, func(t *testing.T, j *journal, dial func() client) {
		timedOut, notRun := "-ERR "+errUnknownOutcome.Error(), "-ERR "+errNotRun.Error()
		first, second, start := dial(), dial(), time.Now()
		first.exchange(strings.Repeat("add a\r\n", 3*maxBatch),
			slices.Concat(slices.Repeat([]string{timedOut}, maxBatch), slices.Repeat([]string{notRun}, 2*maxBatch))...)
		if waited := time.Since(start); waited >= 5*time.Second {
			t.Fatalf("the pipeline was answered after %v, when go-redis has sent it again", waited)
		}
		second.exchange("add b\r\nping\r\n", notRun, "+PONG")

		patient := dial()
		patient.exchange("add c\r\n")
		synctest.Wait()
		close(j.open)
		patient.exchange("", fmt.Sprint(":", maxBatch+1))
		first.exchange("add d\r\n", fmt.Sprint(":", maxBatch+2))
		wantSame(t, j.words[maxBatch-1:], "a", "c", "d")
	})
}
