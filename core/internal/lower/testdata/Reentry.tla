---- MODULE Reentry ----
\* A recursive call saves what the same step has just assigned, which PlusCal cannot say.
\* expect: ok 10
\* config: CONSTANT defaultInitValue = defaultInitValue
\* warning: only TLA+ was written
EXTENDS Integers, Sequences, TLC
(* --mpcal Reentry {
procedure Sum(ref total, n) {
  sum: if (n = 0) { return } else { n := n - 1; call Sum(ref total, n) };
  add: total := total + n; return
}
archetype Main() variables result = 0; { go: call Sum(ref result, 3); done: assert result = 3 }
process (m = 1) == instance Main();
} *)
====
