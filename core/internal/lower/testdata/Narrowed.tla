---- MODULE Narrowed ----
\* An algorithm's initial values have names, and its fairness can be narrowed.
\* expect: ok 14
\* config: SPECIFICATION Narrow INVARIANT Starts PROPERTY Reaches
\* refused: Initial is not defined
EXTENDS Naturals
(* --mpcal Narrowed {
archetype Climber(ref x) variables from \in {x, self}; { up: while (x < 3) { x := x + 1 } }
variables n \in 0..1;
fair process (c \in {7}) == instance Climber(ref n);
} *)
Starts == Initial!n = 0..1 /\ Initial!from(7) = {0, 1, 7} /\ Initial!pc(7) = {"up"}
Narrow == Init /\ [][Next]_vars /\ Algorithm!Fairness(n' < 3)
Reaches == <>(n >= 2)
====
