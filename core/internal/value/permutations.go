package value

import "slices"

const maxPermuted = 9

// Permutations is the set of the functions that map a set onto itself.
func Permutations(set Value) Value {
	items := slices.Clone(Elements(set))
	if len(items) > maxPermuted {
		Fail("a set of %d elements has too many permutations to list", len(items))
	}
	var all []Value
	var arrange func(i int)
	arrange = func(i int) {
		if i == len(items) {
			all = append(all, Function(set, slices.Clone(items)))
		}
		for j := i; j < len(items); j++ {
			items[i], items[j] = items[j], items[i]
			arrange(i + 1)
			items[i], items[j] = items[j], items[i]
		}
	}
	arrange(0)
	return SetOf(all...)
}
