-------------------------------- MODULE Laws --------------------------------
(* The laws of merge, for every clock up to 2 and every cell that it covers, *)
(* reachable or not. Keys are merged one by one, so one key stands for all.  *)
EXTENDS System

Dots(upTo) == UNION {{n} \X (1..upTo[n]) \X {0} : n \in Nodes}
Replicas == UNION {[clock : {upTo}, cell : SUBSET Dots(upTo)] : upTo \in [Nodes -> 0..2]}
Join(a, b) == [clock |-> Latest(a.clock, b.clock), cell |-> Merge(a.cell, a.clock, b.cell, b.clock)]

MergeIsIdempotent == \A a \in Replicas : Join(a, a) = a
MergeIsCommutative == \A a, b \in Replicas : Join(a, b) = Join(b, a)
MergeIsAssociative == \A a, b, c \in Replicas : Join(Join(a, b), c) = Join(a, Join(b, c))
=============================================================================
