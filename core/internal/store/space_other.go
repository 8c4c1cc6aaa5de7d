//go:build !linux && !darwin

package store

import "math"

func freeBytes(string) (int64, error) { return math.MaxInt64, nil }
