-------------------------------- MODULE Wire --------------------------------
(* What puppets say to each other. Each end may send any number but one,    *)
(* and the provider may offer a blob that is empty only once on a stream.   *)
EXTENDS Integers

CONSTANT Nodes
VARIABLE unused

Init == unused = 0
Version == 1

ConsumerEvents == {"Ask", "Lend"}
ProviderEvents == {"Tell", "Offer"}
Types == [number |-> "integer", filler |-> "opaque", note |-> "value", blob |-> "blob"]
Domains == [number |-> {0, 1}, filler |-> {0}, note |-> {0}, blob |-> {[size |-> 1]}]

Close(n) == UNCHANGED unused
Ask(n, number, filler, note) == UNCHANGED unused
Tell(n, number, filler, note) == UNCHANGED unused
Lend(n, blob) == UNCHANGED unused
Offer(n, blob) == UNCHANGED unused

Unlucky == -13
IsEmpty(e) == e.event = "Offer" /\ e.blob.size = 0

LocalInit == [empty |-> FALSE]
LocalAllows(s, e) ==
    /\ e.event \in {"Ask", "Tell"} => e.number # Unlucky
    /\ ~(s.empty /\ IsEmpty(e))
LocalNext(s, e) == [s EXCEPT !.empty = @ \/ IsEmpty(e)]
=============================================================================
