// Command sharer provides TotalOrder through a folder that all nodes share, with a file for each index.
// It is sound unless its setting "fault" plants one that no single node's monitor can see.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

func main() {
	core.Serve(handwritten.TestedOnly(handwritten.Module{
		Name:     "sharer",
		Ports:    []handwritten.Port{{Name: "order", Contract: "TotalOrder", Version: 1, Provides: true}},
		Settings: map[string]string{"folder": "", "fault": ""},
		Run:      run,
	}))
}

type sharer struct {
	folder, fault, draft string
	stream               uint64 // 0 while it is closed
	cursor               int64
	due                  []handwritten.Event
}

func run(ctx context.Context, node *handwritten.Node) (err error) {
	s := &sharer{folder: node.Setting("folder"), fault: node.Setting("fault")}
	s.draft = filepath.Join(s.folder, fmt.Sprint("draft", os.Getpid()))
	switch s.fault {
	case "apart":
		s.folder = node.Dir()
	case "forgetful":
		if s.folder, err = os.MkdirTemp(s.folder, ""); err != nil {
			return err
		}
	}
	node.Ready(nil)
	for poll := time.Tick(50 * time.Millisecond); err == nil; s.due = nil {
		select {
		case events := <-node.Receive():
			for _, event := range events {
				err = errors.Join(err, s.onEvent(event))
			}
		case <-poll:
			s.catchUp()
		case <-ctx.Done():
			return nil
		}
		err = errors.Join(err, node.Send(ctx, s.due...))
	}
	return err
}

func (s *sharer) onEvent(event handwritten.Event) error {
	switch event.Name {
	case handwritten.Close:
		s.stream = 0
	case "Resume":
		s.stream, s.cursor = event.Stream, event.Args[0].Int
	case "Barrier":
		if s.fault != "hasty" {
			s.catchUp()
		}
		s.due = append(s.due, handwritten.Event{Stream: s.stream, Name: "Reached"})
	case "Propose":
		if s.fault == "brittle" && s.cursor > 0 && os.Mkdir(filepath.Join(s.folder, "panicked"), 0o700) == nil {
			panic("only once")
		}
		if s.fault != "deaf" {
			return s.decide(event.Args[0].Bytes)
		}
	}
	return nil
}

func (s *sharer) path(index int64) string { return filepath.Join(s.folder, fmt.Sprint(index)) }

// decide gives the command the first free index. A hard link is atomic, and never replaces a file.
func (s *sharer) decide(command []byte) error {
	if err := os.WriteFile(s.draft, command, 0o600); err != nil {
		return err
	}
	defer os.Remove(s.draft)
	for index := s.cursor + 1; ; index++ {
		if err := os.Link(s.draft, s.path(index)); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

func (s *sharer) catchUp() {
	for s.stream != 0 {
		command, err := os.ReadFile(s.path(s.cursor + 1))
		if err != nil {
			return
		}
		s.cursor++
		s.due = append(s.due, handwritten.Event{Stream: s.stream, Name: "Accept", Args: []handwritten.Arg{
			{Kind: handwritten.Integer, Int: s.cursor}, {Kind: handwritten.Opaque, Bytes: command},
		}})
	}
}
