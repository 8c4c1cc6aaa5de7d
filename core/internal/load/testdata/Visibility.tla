---- MODULE Visibility ----
EXTENDS Naturals
(* --mpcal Visibility {
define { Peek == g }                                    \* ERROR g }: g is not defined
macro ping() { pong() }                                 \* ERROR pong: cannot be recursive
macro pong() { ping() }                                 \* ERROR ping: cannot be recursive
macro grab() { g := 1 }                                 \* ERROR g :=: the global g cannot be seen from here
macro set(v) { v := 1 }
mapping macro M {
  read  { yield $value; skip }                          \* ERROR $value: only in the write block ERROR skip: nothing can follow
  write { goto a }                                      \* ERROR goto: cannot hold a call, goto
}
archetype A() variables f = <<0>>; {
  a: grab();
     set(f[1]);                                         \* ERROR f: must be a bare name
     f := $variable;                                    \* ERROR $variable: only in a mapping macro
     yield 1;                                           \* ERROR yield: only in a mapping macro
     f := Later;                                        \* ERROR Later: its definition on line 25 must come first
}
variables g = h, h = 0;                                 \* ERROR h,: has no value yet
process (one = 1) variables twin = 0; { o: skip }
process (two = 2) variables twin = 0; { t: skip }
process (three = 3) { r: g := twin }                    \* ERROR twin: ambiguous
} *)
Later == 1
====
