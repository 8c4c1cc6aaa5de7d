// Command skipper provides TotalOrder on one node, in hand-written Go. It skips an index for a command that holds "trip".
package main

import (
	"bytes"
	"context"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

func main() {
	core.Serve(handwritten.TestedOnly(handwritten.Module{
		Name:  "skipper",
		Ports: []handwritten.Port{{Name: "order", Contract: "TotalOrder", Version: 1, Provides: true}},
		Run:   run,
	}))
}

func run(ctx context.Context, node *handwritten.Node) error {
	node.Ready(nil)
	var index int64
	for {
		var events, answers []handwritten.Event
		select {
		case events = <-node.Receive():
		case <-ctx.Done():
			return nil
		}
		for _, e := range events {
			switch e.Name {
			case "Resume":
				index = e.Args[0].Int
			case "Barrier":
				answers = append(answers, handwritten.Event{Stream: e.Stream, Name: "Reached"})
			case "Propose":
				if index++; bytes.Contains(e.Args[0].Bytes, []byte("trip")) {
					index++
				}
				args := []handwritten.Arg{{Kind: handwritten.Integer, Int: index}, e.Args[0]}
				answers = append(answers, handwritten.Event{Stream: e.Stream, Name: "Accept", Args: args})
			}
		}
		if err := node.Send(ctx, answers...); err != nil {
			return err
		}
	}
}
