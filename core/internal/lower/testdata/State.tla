---- MODULE State ----
\* An argument without ref is a private variable, even if it is unused or mapped.
\* expect: ok 16
\* warning: a set of its own
\* config: CONSTANT defaultInitValue = defaultInitValue INVARIANT Shapes
EXTENDS Integers, TLC
(* --mpcal State {
define { Double(shared) == 2 * shared }
mapping macro Twice { read { yield Double($variable) } write { yield $value } }
archetype Never(ref x) variables ghost \in 1..5; { never: skip }
archetype Worker(unused, ref copy, size) variables pick \in 1..size, blank, next = pick + copy; {
  work: copy := copy + 1; size := 0; assert blank # 0;
}
variables shared = 3, later = shared + 1;
process (many \in 1..2) == instance Worker(later, shared, many) mapping @2 via Twice;
process (one = 7) == instance Worker(10 * one, shared, self - 6);
} *)
Shapes ==
  /\ shared = 3 /\ unused = <<4, 4>> /\ unused0 = 70
  /\ \A p \in 1..2 : /\ pick[p] \in 1..p /\ next[p] = pick[p] + 3 /\ blank[p] = defaultInitValue
                     /\ copy[p] = IF pc[p] = "Done" THEN 7 ELSE 3
  /\ <<copy0, size0>> = IF pc[7] = "Done" THEN <<4, 0>> ELSE <<3, 1>>
====
