// Package sim is the deterministic simulator, which docs/simulation.md describes. It is all tests.
//
// A run is one goroutine, one queue of events on a virtual clock, and one source of randomness. A module's turn
// runs at once, but on a clock of its own that each use of the disk moves on. Whatever it does to the world is
// queued for that clock's time, and dropped if the module has died by then. So a crash can fall anywhere in a
// turn, and what it leaves behind follows from the order in which the real code did things.
package sim
