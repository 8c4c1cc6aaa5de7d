// Package raftproto is the module raft: it provides TotalOrder, and all of it is in Raft.tla.
package raftproto

//go:generate go run ../../cmd/mpcal-link build --go-only .
