package resource

// inputs is a queue that steps take from. What a blocked step took is put back.
type inputs[T any] struct {
	items []T
	taken int
}

func (q *inputs[T]) waiting() []T { return q.items[q.taken:] }

func (q *inputs[T]) take(count int) []T {
	q.taken += count
	return q.items[q.taken-count : q.taken]
}

func (q *inputs[T]) keep() {
	clear(q.items[:q.taken])
	q.items, q.taken = q.items[q.taken:], 0
}

func (q *inputs[T]) discard() { q.taken = 0 }

// outputs is a queue that steps add to. What a blocked step added is dropped.
type outputs[T any] struct {
	items []T
	kept  int
}

func (q *outputs[T]) keep() { q.kept = len(q.items) }

func (q *outputs[T]) discard() { q.items = q.items[:q.kept] }

// reset empties the queue, and reuses its memory unless a burst made that large.
func (q *outputs[T]) reset() {
	const reusable = 1 << 16
	clear(q.items)
	if q.items, q.kept = q.items[:0], 0; cap(q.items) > reusable {
		q.items = nil
	}
}
