---- MODULE Reads ----
\* Every occurrence of a mapped parameter runs its read block, from left to right, before the statement.
\* expect: ok 15
\* config: CONSTANT defaultInitValue = defaultInitValue
EXTENDS Integers, Sequences, TLC
(* --mpcal Reads {
mapping macro Count {
  read  { with (n = $variable) { $variable := n + 1; yield n } }
  write { yield 10 * $value }
}
mapping macro Cell { read { yield $variable + 100 } write { yield $value } }
mapping macro Plain { read { yield $variable } write { yield $value } }
archetype Reader(ref next, ref raw, ref cells[_], ref nested[_])
variables got, table = [i \in 0..20 |-> 0];
{
  twice:    got := <<next, next>>; assert got = <<0, 1>>;
  untaken:  got := IF FALSE THEN next ELSE next; assert got = 3;
  behind:   await TRUE \/ next = 99; assert raw = 5;
  unmapped: got := <<raw, next>>; assert got = <<6, 5>>;
  under:    got := {next + i : i \in {0, 10}}; assert got = {6, 16} /\ raw = 7;
  left:     table[next] := next; assert table[7] = 8;
  bindings: with (a = next, b = raw, c = next) { assert <<a, b, c>> = <<9, 10, 10>> };
  loop:     while (next < 13) { skip }; assert raw = 14;
  written:  next := 2; assert next = 20;
  index:    next := 0; got := cells[next]; assert got = 101 /\ raw = 0;
  store:    cells[next] := next; assert raw = 2 /\ cells[0] = 101;
  deeper:   assert nested[1].f[2] = "b";
}
variables counter = 0, row = [i \in 0..1 |-> i + 1], deep = <<[f |-> <<"a", "b">>]>>;
process (r = 1) == instance Reader(ref counter, ref counter, ref row[_], ref deep[_])
  mapping @1 via Count mapping row[_] via Cell mapping deep[_] via Plain;
} *)
====
