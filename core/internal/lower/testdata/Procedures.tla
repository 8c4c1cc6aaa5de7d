---- MODULE Procedures ----
\* Recursion, tail calls, a goto as the resume point, and a copy for each mapping.
\* expect: ok 60
\* config: CONSTANT defaultInitValue = defaultInitValue INVARIANT Shallow
EXTENDS Integers, Sequences, TLC
(* --mpcal Procedures {
procedure Sum(ref total, n) variables mine = n; {
  sum: if (n = 0) { mine := 5; return } else { call Sum(ref total, n - 1) };
  add: assert mine = n; total := total + mine; n := 99; return
}
procedure Down(ref total, k) {
  down: if (k = 0) { call Sum(ref total, 2); return } else { k := k - 1; call Down(ref total, k); return }
}
mapping macro Doubling { read { yield $variable } write { yield 2 * $value } }
archetype Main(ref plain, ref doubled) {
  first:   call Down(ref plain, 2); goto second;
  skipped: assert FALSE;
  second:  assert plain = 3; call Sum(ref doubled, 1);
  third:   assert plain = 8;
}
variables g = 0, calls = 0;
process (m = 1) == instance Main(ref g, ref g) mapping @2 via Doubling;
procedure Note(by = 0) { note: calls := calls + by + own; return }
process (p \in {2}) variables own = 1; { go: call Note(2); seen: assert calls = 3 }
} *)
Shallow == Len(stack[1]) <= 3 /\ (pc[1] = "down" => Len(stack[1]) = 1)
====
