---------------------------- MODULE StockBounds ----------------------------
(* What a model may set about the stock resources. A configuration replaces *)
(* these definitions, as in `LinkCapacity = 1` or `RequestsFor <- Script`.  *)

\* Messages that a link holds from one sender to one node.
LinkCapacity == 2

\* Whether a timer may fire. Liveness needs assumptions on timing, so this may depend on the state.
TimerMayFire == TRUE

\* Requests in a whole behaviour, unanswered at one time, and handed over in one read.
MaxRequests == 2
MaxClients == 2
RequestBatch == 2

\* What the i-th request of a behaviour may be.
RequestsFor(i) == {}

\* Whether a link with room may lose a message. In a module's check, by default, it may until faults stop.
LinkMayLose == TRUE

\* Whether a practical failure detector may suspect a node. In a model no node stays down, so that is always a mistake.
DetectorMayErr == LinkMayLose

\* Values that a channel holds.
ChannelCapacity == 2

\* The events that may come next on a node's port. Checking a module derives them from the contract.
ArrivalsAt(node) == {}

\* Where a process runs. Checking a module derives it from the manifest.
NodeOf(process) == process
=============================================================================
