------------------------------- MODULE Digits -------------------------------
(* 10^N states whose steps cost next to nothing, so the search is all that *)
(* is timed.                                                               *)
EXTENDS Naturals

CONSTANT N
VARIABLE digit

Init == digit = [i \in 1..N |-> 0]
Next == \E i \in 1..N : digit' = [digit EXCEPT ![i] = (@ + 1) % 10]
TypeOK == digit \in [1..N -> 0..9]
=============================================================================
