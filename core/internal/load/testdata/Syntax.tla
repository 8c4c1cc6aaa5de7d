---- MODULE Syntax ----
EXTENDS Naturals
A == (1 + ]                        \* ERROR ]: expected an expression
B == TRUE /\ FALSE \/ TRUE         \* ERROR \/: need parentheses
C == "a\qb"                        \* ERROR "a: unknown escape
D == 99999999999999999999          \* ERROR 9: does not fit
E == A ? B                         \* ERROR ?: unexpected character
(* --mpcal Syntax {
archetype A() {
  a: skip skip;                    \* ERROR skip;: expected `;`
  b: if TRUE { skip };             \* ERROR TRUE: expected `(`
  c: either { skip };              \* ERROR ;: expected `or`
}
macro late() { skip }              \* ERROR macro: out of place
} *)
====
