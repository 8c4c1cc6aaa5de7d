// Package logs carries the lines that a child writes into its parent's log.
//
// Each parent adds what it knows: a node's host names the module, and compose names the node and the time.
// So a module cannot mislabel a line, and text that is not a log line, such as a panic, is labelled too.
package logs

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/term"
)

// New returns the log that users read: aligned text on a terminal, and JSON lines anywhere else.
func New(out io.Writer) zerolog.Logger {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		out = zerolog.ConsoleWriter{Out: file, TimeFormat: "15:04:05.000", FieldsOrder: []string{"node", "module"}}
	}
	stamp := zerolog.HookFunc(func(line *zerolog.Event, _ zerolog.Level, _ string) {
		line.Str(zerolog.TimestampFieldName, time.Now().Format("2006-01-02T15:04:05.000Z07:00"))
	})
	return zerolog.New(zerolog.SyncWriter(out)).Hook(stamp)
}

// maxLine bounds what is held of a line that does not end.
const maxLine = 1 << 20

// Forwarder is a writer for one output of a child.
type Forwarder struct {
	log     zerolog.Logger
	label   string
	partial []byte
}

// Forward logs each line that is written to it. label is the field that log adds, which a line cannot set.
func Forward(log zerolog.Logger, label string) *Forwarder { return &Forwarder{log: log, label: label} }

func (f *Forwarder) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		f.partial = append(f.partial, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) || len(f.partial) >= maxLine {
			f.forward(f.partial)
			f.partial = f.partial[:0]
		}
	}
	return len(text), nil
}

func (f *Forwarder) forward(line []byte) {
	var fields map[string]json.RawMessage
	var known struct{ Level, Message string }
	if json.Unmarshal(line, &fields) != nil || json.Unmarshal(line, &known) != nil {
		if text := strings.TrimRight(string(line), "\r\n"); text != "" {
			f.log.Warn().Msg(text)
		}
		return
	}
	level, err := zerolog.ParseLevel(known.Level)
	if err != nil || level > zerolog.PanicLevel {
		level = zerolog.InfoLevel
	}
	event := f.log.WithLevel(level)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch name {
		case f.label, zerolog.LevelFieldName, zerolog.MessageFieldName, zerolog.TimestampFieldName:
		default:
			event.RawJSON(name, fields[name])
		}
	}
	event.Msg(known.Message)
}
