---- MODULE Instances ----
\* An instance may put expressions in the place of an algorithm's variables.
\* expect: ok 6
\* config: PROPERTY Refines
EXTENDS Naturals
(* --fair algorithm Instances {
  variables fine = 0;
  { tick: while (fine < 4) { fine := fine + 1 } }
} *)
Coarse == INSTANCE Counter WITH Top <- 2, n <- fine \div 2, pc <- [p \in {1} |-> IF pc = "Done" THEN pc ELSE "up"]
Refines == Coarse!Spec
====
