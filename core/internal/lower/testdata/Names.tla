---- MODULE Names ----
\* Of variables with one name the first keeps it, and of labels the last.
\* expect: ok 125
\* config: CONSTANT defaultInitValue = defaultInitValue INVARIANT Named
EXTENDS Integers, Sequences
(* --mpcal Names {
procedure Push(ref onto, item) variables old = 0; { push: old := onto; onto := item; pop: return }
archetype Top(ref g) variables buf = self; { top: call Push(ref buf, 10 * self); back: skip }
variables buf = 0;
process (Ann = 1) == instance Top(ref buf);
process (Bob = 2) == instance Top(ref buf);
process (Cy = 3) == instance Top(ref buf);
} *)
Named ==
  /\ buf = 0 /\ buf0 \in {1, 10} /\ buf1 \in {2, 20} /\ buf2 \in {3, 30}
  /\ pc[1] \in {"top_", "push_", "pop_", "back_", "Done"}
  /\ pc[2] \in {"top_B", "push_P", "pop_P", "back_B", "Done"}
  /\ pc[3] \in {"top", "push", "pop", "back", "Done"}
  /\ pc[2] = "pop_P" => stack[2] = <<[procedure |-> "Push1", pc |-> "back_B", item0 |-> defaultInitValue, old0 |-> 0]>>
  /\ pc[2] = "pop_P" => item0[2] = 20 /\ old0[2] = 2 /\ ENABLED Push1(2)
  /\ (pc[1] = "top_") = ENABLED top_
====
