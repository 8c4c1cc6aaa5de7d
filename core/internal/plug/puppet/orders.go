package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// puppet answers each order with text, or with "error: " and why.
type puppet struct {
	node    *plug.Node
	ports   []plug.Port
	pending []plug.Event // received, and not yet asked for
	taking  atomic.Bool
}

func (p *puppet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := p.obey(r.Context(), order{r}, w); err != nil {
		fmt.Fprint(w, "error: ", err)
	}
}

type order struct{ *http.Request }

func (o order) number(name string) int {
	n, _ := strconv.Atoi(o.FormValue(name))
	return n
}

func (o order) blob() plug.Blob {
	blob := plug.Blob{Size: int64(o.number("size"))}
	_, _ = hex.Decode(blob.SHA256[:], []byte(o.FormValue("hash")))
	return blob
}

func (p *puppet) obey(ctx context.Context, o order, w io.Writer) error {
	node := p.node
	switch o.URL.Path {
	case "/info":
		fmt.Fprintf(w, "node %d of %d, mode %s", node.ID, node.Count, node.Settings["Mode"])
	case "/cluster":
		fmt.Fprint(w, node.Cluster)
	case "/generation":
		fmt.Fprint(w, node.Generation)
	case "/record":
		fmt.Fprint(w, node.Record)
	case "/address":
		fmt.Fprint(w, node.Address(o.number("node"), o.FormValue("name")))
	case "/bound":
		fmt.Fprint(w, node.Listener(o.FormValue("name")).Addr())
	case "/stream":
		fmt.Fprint(w, node.Stream(o.number("port")))
	case "/full":
		fmt.Fprint(w, node.Full(o.number("port")))
	case "/report":
		node.Report(map[string]string{"role": o.FormValue("role")})
	case "/reports":
		fmt.Fprint(w, node.Reports())
	case "/log":
		node.Log.Error().Int("node", 99).Int("term", 7).Msg(o.FormValue("text"))
		fmt.Println("stray", o.FormValue("text"))
	case "/panic":
		go panic("the puppet's string broke")
	case "/send":
		return p.send(ctx, o)
	case "/taking":
		fmt.Fprint(w, p.taking.Load())
	case "/take":
		p.taking.Store(true)
		defer p.taking.Store(false)
		return p.take(ctx, o.number("count"), w)
	case "/rally":
		return p.rally(ctx, o)
	case "/offer":
		return p.offer(ctx, o)
	case "/fetch":
		sum := crc32.NewIEEE()
		if err := node.FetchBlob(ctx, o.number("port"), o.blob(), sum); err != nil {
			return err
		}
		fmt.Fprintf(w, "%08x", sum.Sum32())
	case "/forget":
		return node.RemoveBlob(o.blob())
	default:
		return os.ErrInvalid
	}
	return nil
}

// name is the one in the order, or else the event that the order's port may send.
func (p *puppet) name(o order, byProvider, byConsumer string) string {
	if p.ports[o.number("port")].Provides {
		return cmp.Or(o.FormValue("name"), byProvider)
	}
	return cmp.Or(o.FormValue("name"), byConsumer)
}

// events makes count events, numbered from from, each with size bytes that depend on its number.
func (p *puppet) events(o order) []plug.Event {
	port, stream := o.number("port"), uint64(o.number("stream"))
	if stream == 0 {
		stream = p.node.Stream(port)
	}
	events := make([]plug.Event, max(1, o.number("count")))
	name, note := p.name(o, "Tell", "Ask"), value.Encode(nil, value.True)
	for i := range events {
		number := o.number("from") + i
		events[i] = plug.Event{Port: port, Stream: stream, Name: name, Args: []plug.Arg{
			{Kind: plug.KindInt, Int: int64(number)},
			{Kind: plug.KindOpaque, Bytes: bytes.Repeat([]byte{byte(number)}, o.number("size"))},
			{Kind: plug.KindValue, Bytes: note},
		}}
	}
	return events
}

// send sends its events in one batch, or in a batch each.
func (p *puppet) send(ctx context.Context, o order) error {
	events := p.events(o)
	if o.FormValue("singly") == "" {
		return p.node.Send(ctx, events)
	}
	for i := range events {
		if err := p.node.Send(ctx, events[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

// take receives count events, and writes a line for each.
func (p *puppet) take(ctx context.Context, count int, w io.Writer) error {
	for len(p.pending) < count {
		select {
		case events := <-p.node.Receive():
			p.pending = append(p.pending, events...)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for _, event := range p.pending[:count] {
		words := []string{fmt.Sprintf("%d.%d %s", event.Port, event.Stream, event.Name)}
		for _, arg := range event.Args {
			switch arg.Kind {
			case plug.KindInt:
				words = append(words, fmt.Sprint(arg.Int))
			case plug.KindOpaque:
				words = append(words, fmt.Sprintf("opaque(%d)", bytes.Count(arg.Bytes, []byte{byte(event.Args[0].Int)})))
			case plug.KindValue:
				words = append(words, fmt.Sprintf("value(%d)", len(arg.Bytes)))
			case plug.KindBlob:
				words = append(words, fmt.Sprintf("hash=%s&size=%d", arg.Blob, arg.Blob.Size))
			}
		}
		fmt.Fprintln(w, strings.Join(words, " "))
	}
	p.pending = p.pending[count:]
	return nil
}

// rally sends a batch to an echoing partner and awaits all of it, rounds times.
func (p *puppet) rally(ctx context.Context, o order) error {
	events := p.events(o)
	for range o.number("rounds") {
		if err := p.node.Send(ctx, events); err != nil {
			return err
		}
		for back := 0; back < len(events); {
			back += len(<-p.node.Receive())
		}
	}
	return nil
}

// offer stores a blob of seeded random bytes, and names it in an event.
func (p *puppet) offer(ctx context.Context, o order) error {
	blob, err := p.node.CreateBlob(func(w io.Writer) error {
		_, err := io.CopyN(w, rand.NewChaCha8([32]byte{}), int64(o.number("size")))
		return err
	})
	if err != nil {
		return err
	}
	port, args := o.number("port"), []plug.Arg{{Kind: plug.KindBlob, Blob: blob}}
	return p.node.Send(ctx, []plug.Event{{Port: port, Stream: p.node.Stream(port), Name: p.name(o, "Offer", "Lend"), Args: args}})
}
