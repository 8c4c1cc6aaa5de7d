//go:build !linux

package disk

import "math"

// Free takes every disk to be empty.
func Free(string) (int64, error) { return math.MaxInt64, nil }
