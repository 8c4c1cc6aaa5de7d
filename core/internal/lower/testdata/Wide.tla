---- MODULE Wide ----
\* Copying each branch's tail would make the text of this step exponential. The arms' values cannot be compared.
\* expect: ok 25
\* config: CONSTANT defaultInitValue = defaultInitValue
EXTENDS Integers, Sequences, TLC
(* --mpcal Wide {
macro once(q) {
  if (n % 3 = 0) { n := n + 1; mixed := "text" } else { with (k \in {1, 2}) { await k = 2 \/ n = 1; n := n + k; mixed := {k} } };
  either { await n > 1000; assert FALSE } or { n := n + q };
}
macro three(q) { once(q); once(q); once(q) }
mapping macro Drain {
  read  { if ($variable = <<>>) { yield 0 } else { with (h = Head($variable)) { $variable := Tail($variable); yield h } } }
  write { yield $value }
}
archetype Runner(ref queue) variables n \in 0..2, mixed; {
  run: three(queue); three(queue); three(queue); mixed := 0;
}
process (r \in 1..2) == instance Runner(<<1, 2, 3, 4, 5>>) mapping @1 via Drain;
} *)
====
