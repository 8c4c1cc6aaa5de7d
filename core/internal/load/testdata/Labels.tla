---- MODULE Labels ----
EXTENDS Naturals
(* --mpcal Labels {
macro labelled() { inside: skip }                       \* ERROR inside: a macro cannot hold a label
macro spin() { while (FALSE) { skip } }
procedure P() { p: return; skip }                       \* ERROR skip: after a return needs a label
mapping macro M { read { here: yield 1 } write { skip } } \* ERROR here: a mapping macro cannot hold a label
archetype First() { skip }                              \* ERROR skip: the first statement of a body needs a label
archetype Loops() {
  a: skip; while (TRUE) { skip };                       \* ERROR while: a while needs a label
  b: spin();
  spin();                                               \* ERROR spin: a while needs a label
}
archetype Jumps() variables x = 0; {
  a: goto b; x := 1;                                    \* ERROR x: after a goto needs a label
  b: call P(); x := 2;                                  \* ERROR x: after a call needs a label
  c: call P(); goto a;
  d: if (x = 0) { e: skip }; x := 3;                    \* ERROR x := 3: holds a label needs a label
  f: with (k = 1) { either { skip } or { goto a } }; x := 4; \* ERROR x: after a goto needs a label
  g: with (k = 1) { h: skip };                          \* ERROR h: a with cannot hold a label
  a: goto p;                                            \* ERROR a: already a label a ERROR goto: no label p
  Done: return                                          \* ERROR Done: reserved ERROR return: only in a procedure
}
} *)
====
