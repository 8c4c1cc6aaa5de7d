---- MODULE Writes ----
\* A yield in a write block stores and goes on. A path with none stores nothing.
\* expect: ok 144
EXTENDS Integers, Sequences, TLC
(* --mpcal Writes {
mapping macro Logged {
  read  { assert FALSE }
  write {
    if ($value > 0) { yield [$variable EXCEPT !.last = $value]; $variable.by := Append($variable.by, self) };
    either { skip } or { await $value = 2; $variable.last := $variable.last * 10 }
  }
}
archetype Writer(ref box[_][_], ref plain[_][_]) variables a = 1, b = 2, f = <<0, 0>>; {
  none:    box[self][1, 2] := 0; assert plain[self][1, 2] = [last |-> 0, by |-> <<>>];
  two:     box[self][1, 2] := 1; box[self][1, 2] := 2;
           assert plain[self][1, 2].by = <<self, self>> /\ plain[self][1, 2].last \in {2, 20};
  swap:    a := b || b := a; assert <<a, b>> = <<2, 1>>;
  parts:   f[1] := 5 || f[2] := f[1]; f[1] := @ + 1; a := @ + 1; assert f = <<6, 0>> /\ a = 3;
  outside: f[3] := 1; assert f = <<6, 0>>;
  mixed:   box[self][1, 2] := a || a := plain[self][1, 2].last; assert a \in {2, 20} /\ plain[self][1, 2].last = 3;
}
variables boxes = [p \in 1..2 |-> [k \in {<<1, 2>>} |-> [last |-> 0, by |-> <<>>]]];
process (w \in 1..2) == instance Writer(ref boxes[_][_], ref boxes[_][_]) mapping @1[_][_] via Logged;
} *)
====
