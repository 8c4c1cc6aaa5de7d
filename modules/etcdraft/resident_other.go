//go:build !linux

package etcdraft

import "go.etcd.io/bbolt"

func releaseMapped(*bbolt.Tx) {}
