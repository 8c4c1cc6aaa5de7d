package history

import (
	"context"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

type verb int

const (
	read verb = iota
	write
	remove
	swap // write if the value is the expected one
)

// A register is one key. No value is written twice, and the version shows a write that was applied twice.
type register struct {
	value   string
	version int64
}

func (r register) String() string {
	if r.version == 0 {
		return "nothing"
	}
	return fmt.Sprintf("%q (version %d)", r.value, r.version)
}

type call struct {
	verb                 verb
	key, value, expected string
}

// An outcome shows the register as the call found it, whatever the verb.
type outcome struct {
	known    bool
	found    register
	changed  bool
	revision int64
}

type event struct {
	call
	outcome
	client, node   int // from 0
	sent, answered time.Duration
}

func (c call) applyTo(r register) register {
	switch {
	case c.verb == remove:
		return register{}
	case c.verb == write, c.verb == swap && r.version > 0 && r.value == c.expected:
		return register{c.value, r.version + 1}
	}
	return r
}

func (e event) brief() string {
	text := [...]string{read: "get", write: fmt.Sprintf("put %q", e.value), remove: "delete", swap: fmt.Sprintf("swap %q for %q", e.expected, e.value)}[e.verb]
	if !e.known {
		return text + " got no answer"
	}
	return fmt.Sprintf("%s found %v", text, e.found)
}

func (e event) String() string {
	text := fmt.Sprintf("%.4fs to %.4fs, node %d, %s: %s", e.sent.Seconds(), e.answered.Seconds(), e.node+1, e.key, e.brief())
	if e.known {
		text += fmt.Sprintf(", revision %d", e.revision)
	}
	return text
}

func firstRegister(kvs ...*mvccpb.KeyValue) register {
	if len(kvs) == 0 {
		return register{}
	}
	return register{string(kvs[0].GetValue()), kvs[0].GetVersion()}
}

func (c call) send(ctx context.Context, store clientv3.KV, limit time.Duration) outcome {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch c.verb {
	case read:
		if r, err := store.Get(ctx, c.key); err == nil {
			return outcome{true, firstRegister(r.Kvs...), false, r.Header.GetRevision()}
		}
	case write:
		if r, err := store.Put(ctx, c.key, c.value, clientv3.WithPrevKV()); err == nil {
			return outcome{true, firstRegister(r.PrevKv), true, r.Header.GetRevision()}
		}
	case remove:
		if r, err := store.Delete(ctx, c.key, clientv3.WithPrevKV()); err == nil {
			return outcome{true, firstRegister(r.PrevKvs...), r.Deleted > 0, r.Header.GetRevision()}
		}
	case swap:
		r, err := store.Txn(ctx).If(clientv3.Compare(clientv3.Value(c.key), "=", c.expected)).
			Then(clientv3.OpGet(c.key), clientv3.OpPut(c.key, c.value)).Else(clientv3.OpGet(c.key)).Commit()
		if err == nil && len(r.Responses) > 0 {
			return outcome{true, firstRegister(r.Responses[0].GetResponseRange().GetKvs()...), r.Succeeded, r.Header.GetRevision()}
		}
	}
	return outcome{}
}
