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

// storedSeq is the kept items of source that follow the first dropped, and then tail.
type storedSeq struct {
	source        SeqSource
	dropped, kept int
	tail          vec
}

// StoredSeq returns a view of the first length items of source.
func StoredSeq(source SeqSource, length int) Value {
	return storedSeq{source: source, kept: length}.value()
}

// OwnSeq returns a sequence in a form that depends on no store but source.
func OwnSeq(seq Value, source SeqSource) Value {
	if stored := seq.storedSeq(); stored != nil && stored.source == source {
		return seq
	}
	return function(nil, seq.sequence())
}

// SeqChange says how to turn source into seq: drop some first items, keep the next kept, and add tail.
func SeqChange(seq Value, source SeqSource) (dropped, kept int, tail []Value) {
	if stored := seq.storedSeq(); stored != nil && stored.source == source {
		return stored.dropped, stored.kept, stored.tail.slice()
	}
	return 0, 0, Items(seq)
}

func (v Value) storedSeq() *storedSeq {
	if v.o.view == nil {
		return nil
	}
	return v.o.view.seq
}

func (s storedSeq) value() Value {
	all := viewed[storedSeq](KindFunction)
	all.contents, all.view.seq = s, &all.contents
	return Value{o: &all.object}
}

func (s *storedSeq) len() int { return s.kept + s.tail.len() }

func (s *storedSeq) at(i int) Value {
	if i < s.kept {
		return s.source.At(s.dropped + i)
	}
	return s.tail.at(i - s.kept)
}

func (s *storedSeq) concat(more vec) Value {
	return storedSeq{s.source, s.dropped, s.kept, s.tail.concat(more)}.value()
}

func (s *storedSeq) sub(lo, hi int) Value {
	from, to := min(lo, s.kept), min(hi, s.kept)
	return storedSeq{s.source, s.dropped + from, to - from, s.tail.sub(lo-from, hi-to)}.value()
}

func (s *storedSeq) load() *object {
	items := make([]Value, s.len())
	for i := range items {
		items[i] = s.at(i)
	}
	return Tuple(items...).o
}

// IsViewOfSeq reports whether v is a view of source.
func IsViewOfSeq(v Value, source SeqSource) bool {
	stored := v.storedSeq()
	return stored != nil && stored.source == source
}
