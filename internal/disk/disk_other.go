//go:build !linux

// Package disk measures the room that is left for data.
package disk

import "math"

// Free takes every disk to be empty.
func Free(string) (int64, error) { return math.MaxInt64, nil }
