package value

// A durable log or map is too big to load, so a step reads it as a view: a sequence or function that
// fetches what is asked of it, and remembers changes as a difference. Writing the view back hands the
// store that difference. A view is true only until its store changes, which is at the end of the
// step, so whatever may outlive the step (a container, a variable, a message) holds Own of it.

// Own returns v in a form that depends on no store.
func Own(v Value) Value {
	if v.o.view == nil || v.o.view.set != nil {
		return v
	}
	return Value{o: v.o.listed()}
}

func ownAll(items []Value) {
	for i, item := range items {
		if item.o.view != nil {
			items[i] = Own(item)
		}
	}
}

func (v *view) lookup(key Value) (Value, bool) {
	if v.m != nil {
		return v.m.lookup(key)
	}
	if key.o != intTag || key.n < 1 || key.n > int64(v.seq.len()) {
		return Value{}, false
	}
	return v.seq.at(int(key.n - 1)), true
}

// SeqSource is a stored sequence.
type SeqSource interface {
	// At returns the item that has i items before it.
	At(i int) Value
}

// storedSeq is the first kept items of source, and then tail.
type storedSeq struct {
	source SeqSource
	kept   int
	tail   vec
}

// StoredSeq returns a view of the first length items of source.
func StoredSeq(source SeqSource, length int) Value {
	return (&storedSeq{source: source, kept: length}).value()
}

// OwnSeq returns a sequence in a form that depends on no store but source.
func OwnSeq(seq Value, source SeqSource) Value {
	if stored := seq.storedSeq(); stored != nil && stored.source == source {
		return seq
	}
	return function(nil, seq.sequence())
}

// SeqChange says how to turn source into seq: keep its first kept items, and add tail.
func SeqChange(seq Value, source SeqSource) (kept int, tail []Value) {
	if stored := seq.storedSeq(); stored != nil && stored.source == source {
		return stored.kept, stored.tail.slice()
	}
	return 0, Items(seq)
}

func (v Value) storedSeq() *storedSeq {
	if v.o.view == nil {
		return nil
	}
	return v.o.view.seq
}

func (s *storedSeq) value() Value { return Value{o: &object{kind: KindFunction, view: &view{seq: s}}} }

func (s *storedSeq) len() int { return s.kept + s.tail.len() }

func (s *storedSeq) at(i int) Value {
	if i < s.kept {
		return s.source.At(i)
	}
	return s.tail.at(i - s.kept)
}

func (s *storedSeq) concat(more vec) Value {
	return (&storedSeq{s.source, s.kept, s.tail.concat(more)}).value()
}

func (s *storedSeq) sub(lo, hi int) Value {
	if lo == 0 {
		return (&storedSeq{s.source, min(s.kept, hi), s.tail.sub(0, hi-s.kept)}).value()
	}
	return s.fetch(lo, hi)
}

func (s *storedSeq) load() *object { return s.fetch(0, s.len()).o }

func (s *storedSeq) fetch(lo, hi int) Value {
	items := make([]Value, hi-lo)
	for i := range items {
		items[i] = s.at(lo + i)
	}
	return Tuple(items...)
}
