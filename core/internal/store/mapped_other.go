//go:build !linux

package store

func releaseMapped(*grip) {}
