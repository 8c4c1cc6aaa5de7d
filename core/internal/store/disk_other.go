//go:build !linux

package store

import (
	"math"
	"os"
)

func syncData(file *os.File) error { return file.Sync() }

func freeBytes(string) (int64, error) { return math.MaxInt64, nil }
