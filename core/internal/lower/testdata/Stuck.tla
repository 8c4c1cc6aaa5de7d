---- MODULE Stuck ----
\* A procedure that runs off its end leaves its caller at "Error", which is not "Done".
\* expect: deadlock
EXTENDS Integers, Sequences
(* --mpcal Stuck {
procedure Leaky(ref x) { first: if (x = 0) { second: x := 1 } else { third: return } }
archetype Caller(ref x) { go: call Leaky(ref x); back: skip }
variables g \in {0, 1};
process (c = 1) == instance Caller(ref g);
} *)
====
