//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func TestRandomPipelinesGetTheSameBytesAsFromRedis(t *testing.T) {
	t.Parallel()
	theirs := connectRaw(t, startRedisServer(t))
	var ours []rawRedis
	for _, node := range compose(t, 3).Nodes {
		ours = append(ours, connectRaw(t, node.Redis))
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	var transcript strings.Builder
	for i := range 600 {
		pipeline := make([][]string, 1+random.IntN([]int{1, 4, 30, 400}[i%50/16]))
		for j := range pipeline {
			pipeline[j] = randomRedisCommand(random)
		}
		got, want := ours[i%3].exchange(t, pipeline), theirs.exchange(t, pipeline)
		if got != want {
			t.Fatalf("seed %d, pipeline %d: %q\ngot  %q\nwant %q", *seed, i, pipeline, got, want)
		}
		transcript.WriteString(want)
	}
	for _, reply := range []string{"+OK", "+PONG", "$-1", ":3\r", ":100\r", ":-99\r", ":9223372036854775807", ":-9223372036854775807",
		"would overflow", "not an integer", "syntax error", "for 'mset' command", "unknown command"} {
		if !strings.Contains(transcript.String(), reply) {
			t.Errorf("seed %d never led to %q", *seed, reply)
		}
	}
}

func startRedisServer(t *testing.T) (address string) {
	addresses, err := launch.FreeAddresses("127.0.0.1", 1)
	check(t, err)
	host, port, err := net.SplitHostPort(addresses[0])
	check(t, err)
	dir := t.TempDir()
	server, err := launch.Start(exec.Command(installed(t, "redis-server"), "--bind", host, "--port", port, "--dir", dir, "--save", ""),
		filepath.Join(dir, "log"))
	check(t, err)
	t.Cleanup(server.Stop)
	eventually(t, func() error {
		if log := server.Log(); !strings.Contains(log, "Ready to accept connections") {
			return fmt.Errorf("redis-server has printed:\n%s", log)
		}
		return nil
	})
	return addresses[0]
}

func randomRedisCommand(random *rand.Rand) []string {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	key := func() string { return pick("a", "a\x00", "ab", "", "\xff\r\n", "!badger!") }
	value := func() string {
		return pick("", "x", "\x00\xfe", "0", "-1", "-2", "9", "99", "-10", "-100", "-0", "007", "+1", " 1", "1 ", "1.0", "-", "1\x00", "٣",
			"9223372036854775806", "9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
			"999999999999999999", "99999999999999999999")
	}
	command := []string{pick("get", "GET", "set", "SET", "sEt", "del", "exists", "incr", "INCR", "mget", "mset", "ping", "echo", "nosuch")}
	name := strings.ToLower(command[0])
	if random.IntN(15) == 0 { // any number of arguments
		for range random.IntN(5) {
			command = append(command, key())
		}
		return command
	}
	command = append(command, key())
	if name == "set" || name == "mset" {
		command = append(command, value())
	}
	for range random.IntN(3) {
		switch name {
		case "set":
			command = append(command, pick("nx", "NX", "xx", "Xx", "nxx"))
		case "mset":
			command = append(command, key(), value())
		case "del", "exists", "mget", "nosuch":
			command = append(command, key())
		}
	}
	return command
}

// rawRedis is a connection with no client library to smooth over a difference.
type rawRedis struct {
	net.Conn
	in *bufio.Reader
}

func connectRaw(t *testing.T, address string) rawRedis {
	conn, err := net.Dial("tcp", address)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return rawRedis{conn, bufio.NewReader(conn)}
}

func (r rawRedis) exchange(t *testing.T, pipeline [][]string) string {
	var request, replies strings.Builder
	for _, command := range pipeline {
		fmt.Fprintf(&request, "*%d\r\n", len(command))
		for _, word := range command {
			fmt.Fprintf(&request, "$%d\r\n%s\r\n", len(word), word)
		}
	}
	check(t, r.SetDeadline(time.Now().Add(patience)))
	_, err := io.WriteString(r, request.String()+"ECHO end\r\n")
	for err == nil && !strings.HasSuffix(replies.String(), "$3\r\nend\r\n") {
		var line string
		line, err = r.in.ReadString('\n')
		replies.WriteString(line)
	}
	check(t, err)
	return replies.String()
}
