//go:build !linux

package search

func preferHugePages([]fingerprint) {}
