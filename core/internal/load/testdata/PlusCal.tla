---- MODULE PlusCal ----
(* PlusCal options (-spin) \* ERROR spin: not supported *)
(* --algorithm PlusCal
variables x = 0;
process P = 1 begin
  a: x := 1; x := 2;                     \* ERROR x := 2: a second assignment to x in one step needs a label
  b: with k = 1 do x := 1; x := 2 end with; \* ERROR x := 2: which a with cannot hold
  c: pc := "a"                           \* ERROR pc: cannot be assigned
end process
end algorithm *)
====
