// Package examples holds small modules that teach one thing each.
package examples

//go:generate go run ../cmd/mpcal-link build --go-only balancer batcher lockserver proxy queue resend tally
