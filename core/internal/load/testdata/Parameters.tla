---- MODULE Parameters ----
EXTENDS Naturals
CONSTANT C
(* --mpcal Parameters {
procedure Whole(ref w) { w1: return }
procedure Cell(ref c[_], v) { c1: return }
mapping macro M { read { yield $variable } write { yield $value } }
archetype A(ref one, ref many[_], size) {
  a: one[1] := 0;                       \* ERROR one: written with exactly 0 indices
     many := 0;                         \* ERROR many: written with exactly 1 index
     many[1].f := 0;                    \* ERROR many: written with exactly 1 index
     size := many;                      \* ERROR many: read with at least 1 index
     size := one[1].f + many[1, 2][3];
     C := 1;                            \* ERROR C: cannot be assigned
     with (k = 1) { k := 2 };           \* ERROR k :=: cannot be assigned
     size := 1 || size := 2;            \* ERROR size := 2: assigned twice
     size := {many[i] : i \in {1}};     \* ERROR i]: cannot use the bound name i
  b: call Whole(ref many);              \* ERROR ref: at least as many holes
  c: call Whole(1);                     \* ERROR 1: must pass a variable with ref
  d: call Cell(ref many[_]);            \* ERROR Cell: takes 2 arguments, and is given 1
  e: call Cell(ref size, ref size);     \* ERROR ref size,: write ref size[_] ERROR ref size): value parameter
  f: call Whole(ref C);                 \* ERROR C: cannot be passed by ref
  g: call Hole(ref one);                \* ERROR Hole: did you mean Whole?
}
variables x = 0, y = <<>>;
process (p1 = 1) == instance A(ref x, ref y[_], 1) mapping y[_] via M;
process (p2 = 2) == instance B();                       \* ERROR B: no archetype B
process (p3 = 3) == instance A(ref z, ref y, 1);        \* ERROR z: no global variable z ERROR ref y: write ref y[_]
process (p4 = 4) == instance A(ref x, ref y[_], 1)
  mapping @4 via M                                      \* ERROR @4: no argument @4
  mapping @3 via M                                      \* ERROR @3: cannot be mapped
  mapping one via M                                     \* ERROR one: no argument of this instance is written ref one
  mapping y via M                                       \* ERROR y: needs 1 hole
  mapping x via FifoLnk                                 \* ERROR FifoLnk: did you mean FifoLink?
  mapping @1 via M;                                     \* ERROR mapping: already mapped
} *)
====
