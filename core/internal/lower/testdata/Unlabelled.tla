---- MODULE Unlabelled ----
\* P-syntax, with every label added where the PlusCal translator adds it.
\* expect: ok 21
\* config: PROPERTY Termination INVARIANT Labels
EXTENDS Naturals, Sequences, TLC
(* PlusCal options (-termination -labelRoot L) *)
(* --algorithm Unlabelled
variables x \in 0..3, y = 0;
define Big == x > 1 end define;
macro bump(v) begin v := v + 1 end macro;
procedure Halve(n = 0) variable half = n \div 2;
begin
  y := half; y := y + 0;
  return
end procedure;
begin
  while ~Big do bump(x) end while;
  if x = 2 then call Halve(x) elsif x = 3 then bump(y); bump(y) else assert FALSE end if;
  either x := 0 or with k \in {1, 2}; j = k do x := j end with end either;
  x := x + y
end algorithm *)
Labels == pc \in {"L1", "L2", "L3", "L4", "L5", "L6", "Done"} /\ (stack # <<>> => pc \in {"L1", "L2"})
====
