---- MODULE Macros ----
\* Arguments are trees, evaluated at each use or never, and no name in a macro captures one.
\* expect: ok 9
EXTENDS Integers, Sequences, TLC
Limit == 3
(* --mpcal Macros {
macro twice(into, e) { into := e * 2; into := into + e }
macro ignore(e) { skip }
macro shadow(e) { with (k = 100) { got := k + e } }
macro spin(v) { while (v < Limit) { v := v + 1 } }
macro outer(v) { twice(v, v + 1) }
macro uncalled() { nowhere := 1 }
archetype User() variables got = 0, n = 1; {
  tree:    twice(got, 1 + 2); assert got = 9;
  again:   outer(n); assert n = 9;
  never:   ignore(Head(<<>>));
  capture: with (k = 1) { shadow(k) }; assert got = 101; n := 0;
  loop:    spin(n); assert n = 3;
}
process (u = 1) == instance User();
} *)
====
