---------------------------- MODULE Philosophers ----------------------------
(* Two designs of dining philosophers, which differ only in their Steps.     *)
EXTENDS Naturals
CONSTANTS N, Steps(_, _)
VARIABLES state, stack, realm

Philosopher(i) == <<"philosopher", i>>
Fork(i) == <<"fork", i>>
Beside(i) == (i % N) + 1

Threads == 1..N
Units == {Philosopher(i) : i \in Threads} \cup {Fork(i) : i \in Threads}
MaxDepth == 2
Root(t) == Philosopher(t)
Start(u) == IF u[1] = "fork" THEN "ready" ELSE "thinking"

Needs(u, s) == CASE s = "one fork" -> {Fork(u[2])}
                 [] s = "eating"   -> {Fork(u[2]), Fork(Beside(u[2]))}
                 [] OTHER          -> {}

\* A meal ends with a call that wipes the philosopher's own fork.
Calls(u, s) == IF s = "eating" THEN {<<Fork(u[2]), "thinking">>} ELSE {}
Returns(u, s) == IF s = "ready" THEN {"ready"} ELSE {}

BothAtOnce(u, s) == IF s = "thinking" THEN {"eating"} ELSE {}

OneThenOther(u, s) == CASE s = "thinking" -> {"one fork"}
                        [] s = "one fork" -> {"eating"}
                        [] OTHER          -> {}

INSTANCE SyncContracts

Eats(t) == state[Philosopher(t)] = "eating" /\ ~Waiting(t)
NeighboursTakeTurns == \A t \in Threads : ~(Eats(t) /\ Eats(Beside(t)))
=============================================================================
