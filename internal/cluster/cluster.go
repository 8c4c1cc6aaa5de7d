// Package cluster holds what manifests, hosts and commands must agree on about a cluster.
package cluster

// MaxNodes is the size of the largest.
const MaxNodes = 9
