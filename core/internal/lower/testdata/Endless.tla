---- MODULE Endless ----
\* PlusCal has no pc if each process only repeats one step.
\* expect: ok 12
\* config: INVARIANT NoPC PROPERTY Moves
EXTENDS Naturals
(* --algorithm Endless {
  variables x = 0;
  fair process (Up \in 1..2) variables mine \in {0, self}; { up: while (TRUE) { x := (x + 1) % 3 } }
  process (Reset = 0) { reset: while (TRUE) { when x = 2; x := 0 } }
} *)
pc == "free for the user"
NoPC == vars = <<x, mine>>
Moves == []<><<Up(1)>>_vars
====
