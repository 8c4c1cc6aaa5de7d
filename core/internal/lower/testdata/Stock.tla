---- MODULE Stock ----
\* A stock macro needs no module of its own to be extended, and its names yield to the spec's.
\* expect: ok 32
\* config: CHECK_DEADLOCK FALSE CONSTANT LinkCapacity = 1
EXTENDS Naturals, Bytes
QueueFrom == "mine"
(* --mpcal Stock {
archetype Peer(ref net[_]) variables queue = 0; {
  send: net[3 - self] := 1; net[3 - self] := 2;
  take: while (TRUE) { with (m = net[self]) { await m > queue; queue := m } }
}
variables network = [n \in 1..2 |-> <<>>];
process (p \in 1..2) == instance Peer(ref network[_]) mapping network[_] via FifoLink;
} *)
====
