---- MODULE Counter ----
\* expect: ok 5
\* config: CONSTANT Top = 3 PROPERTY Termination
EXTENDS Naturals
CONSTANT Top
(* --mpcal Counter {
  archetype Up(ref x) { up: while (x < Top) { x := x + 2; x := x - 1 } }
  variables n = 0;
  fair process (u = 1) == instance Up(ref n);
} *)
====
