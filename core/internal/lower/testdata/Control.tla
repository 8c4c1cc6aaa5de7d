---- MODULE Control ----
\* expect: ok 121
EXTENDS Integers, Sequences, TLC
(* --mpcal Control {
archetype Walker() variables n = 0, trail = <<>>; {
  loop:  while (n < 2) { n := n + 1; inner: if (n = 2) { trail := Append(trail, "inner") } };
         trail := Append(trail, "after");
  lazy:  with (unused = Head(<<>>), k \in {1, 2}, twice = k + k) { n := twice };
         either { n := 100; await FALSE } or { with (none \in {}) { n := 200 } } or { n := n + 1 };
         assert n \in {3, 5};
  guard: await trail # <<>> \/ Head(<<>>);
         if (n = 3) { goto Done };
  last:  { n := 0; { assert trail = <<"inner", "after">> } };
}
process (w \in {"a", "b"}) == instance Walker();
} *)
====
