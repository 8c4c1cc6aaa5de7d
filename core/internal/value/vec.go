package value

import "slices"

// leafSize is the most that an update copies at once.
const leafSize = 32

// vec is an immutable list. It is a plain slice until an update finds it long, and then a balanced
// rope, so that small values are compact and no update costs more than the logarithm of the length.
type vec struct {
	flat []Value
	tree *rope
}

// rope is a leaf, or an AVL node with two children.
type rope struct {
	leaf         []Value
	left, right  *rope
	size, height int
}

func (v vec) len() int {
	if v.tree != nil {
		return v.tree.size
	}
	return len(v.flat)
}

func (v vec) at(i int) Value {
	if v.tree == nil {
		return v.flat[i]
	}
	return v.tree.at(i)
}

// slice returns the items, which the caller must not change.
func (v vec) slice() []Value {
	if v.tree == nil {
		return v.flat
	}
	return v.tree.appendTo(make([]Value, 0, v.tree.size))
}

// search finds where x is, or belongs, in a sorted vec.
func (v vec) search(x Value) (int, bool) {
	lo, hi := 0, v.len()
	for lo < hi {
		mid := int(uint(lo+hi) >> 1)
		switch order := Compare(v.at(mid), x); {
		case order == 0:
			return mid, true
		case order < 0:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return lo, false
}

func (v vec) set(i int, x Value) vec {
	if v.len() <= leafSize {
		items := slices.Clone(v.flat)
		items[i] = x
		return vec{flat: items}
	}
	return vec{tree: v.rope().set(i, x)}
}

func (v vec) insert(i int, x Value) vec {
	if v.len() < leafSize {
		return vec{flat: inserted(v.flat, i, x)}
	}
	return vec{tree: v.rope().insert(i, x)}
}

// sub returns the items from lo up to, but not including, hi.
func (v vec) sub(lo, hi int) vec {
	switch {
	case lo >= hi:
		return vec{}
	case v.tree == nil:
		return vec{flat: v.flat[lo:hi:hi]}
	}
	tree := v.tree.sub(lo, hi)
	if tree.size <= leafSize {
		return vec{flat: tree.appendTo(make([]Value, 0, tree.size))}
	}
	return vec{tree: tree}
}

// cut returns the items before lo, and from hi on.
func (v vec) cut(lo, hi int) vec { return v.sub(0, lo).concat(v.sub(hi, v.len())) }

func (v vec) concat(w vec) vec {
	switch {
	case w.len() == 0:
		return v
	case v.len() == 0:
		return w
	case v.len()+w.len() <= leafSize:
		return vec{flat: slices.Concat(v.flat, w.flat)}
	}
	return vec{tree: join(v.rope(), w.rope())}
}

func (v vec) rope() *rope {
	switch n := len(v.flat); {
	case v.tree != nil:
		return v.tree
	case n <= leafSize:
		return leaf(v.flat)
	default:
		return join(vec{flat: v.flat[:n/2]}.rope(), vec{flat: v.flat[n/2:]}.rope())
	}
}

func inserted(items []Value, i int, x Value) []Value {
	longer := make([]Value, len(items)+1)
	copy(longer, items[:i])
	longer[i] = x
	copy(longer[i+1:], items[i:])
	return longer
}

func leaf(items []Value) *rope { return &rope{leaf: items, size: len(items)} }

func node(left, right *rope) *rope {
	return &rope{left: left, right: right, size: left.size + right.size, height: max(left.height, right.height) + 1}
}

func (r *rope) at(i int) Value {
	for r.height > 0 {
		if i < r.left.size {
			r = r.left
		} else {
			i, r = i-r.left.size, r.right
		}
	}
	return r.leaf[i]
}

func (r *rope) appendTo(items []Value) []Value {
	if r.height == 0 {
		return append(items, r.leaf...)
	}
	return r.right.appendTo(r.left.appendTo(items))
}

func (r *rope) set(i int, x Value) *rope {
	switch {
	case r.height == 0:
		return leaf(vec{flat: r.leaf}.set(i, x).flat)
	case i < r.left.size:
		return node(r.left.set(i, x), r.right)
	}
	return node(r.left, r.right.set(i-r.left.size, x))
}

func (r *rope) insert(i int, x Value) *rope {
	switch {
	case r.height == 0:
		return vec{flat: inserted(r.leaf, i, x)}.rope()
	case i < r.left.size:
		return balance(r.left.insert(i, x), r.right)
	}
	return balance(r.left, r.right.insert(i-r.left.size, x))
}

func (r *rope) sub(lo, hi int) *rope {
	switch {
	case lo == 0 && hi == r.size:
		return r
	case r.height == 0:
		return leaf(r.leaf[lo:hi])
	case hi <= r.left.size:
		return r.left.sub(lo, hi)
	case lo >= r.left.size:
		return r.right.sub(lo-r.left.size, hi-r.left.size)
	}
	return join(r.left.sub(lo, r.left.size), r.right.sub(0, hi-r.left.size))
}

func join(left, right *rope) *rope {
	switch {
	case left.size+right.size <= leafSize:
		return leaf(right.appendTo(left.appendTo(make([]Value, 0, left.size+right.size))))
	case left.height > right.height:
		return balance(left.left, join(left.right, right))
	case right.height > left.height:
		return balance(join(left, right.left), right.right)
	}
	return node(left, right)
}

// balance joins two ropes of nearly the same height.
func balance(left, right *rope) *rope {
	switch {
	case left.height > right.height+1:
		if left.right.height > left.left.height {
			return node(node(left.left, left.right.left), node(left.right.right, right))
		}
		return node(left.left, node(left.right, right))
	case right.height > left.height+1:
		if right.left.height > right.right.height {
			return node(node(left, right.left.left), node(right.left.right, right.right))
		}
		return node(node(left, right.left), right.right)
	}
	return node(left, right)
}
