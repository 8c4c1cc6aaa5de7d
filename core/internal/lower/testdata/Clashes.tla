---- MODULE Clashes ----
\* The translation needs Sequences, and this module has its own Len.
\* expect: ok 3
\* config: CHECK_DEADLOCK FALSE PROPERTY Termination
EXTENDS Naturals
Len(x) == 7
(* --mpcal Clashes {
archetype Sender(ref net[_]) { send: net[1] := Len(0) }
variables network = << <<>> >>;
fair process (p = 1) == instance Sender(ref network[_]) mapping network[_] via FifoLink;
} *)
====
