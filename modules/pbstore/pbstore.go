// Package pbstore is the module pb: it provides TotalOrder, and all of it is in PrimaryBackup.tla.
package pbstore

//go:generate go run ../../cmd/mpcal-link build --go-only .
