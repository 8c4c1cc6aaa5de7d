-------------------------- MODULE TemporalPatterns --------------------------
(* Named temporal properties. P, S and Q are state predicates. "After Q"     *)
(* starts at the first state in which Q holds, and includes that state.      *)

\* P never holds.
Absence(P) == [](~P)
AbsenceAfter(P, Q) == [](Q => [](~P))

\* P holds at some time.
Existence(P) == <>P
ExistenceAfter(P, Q) == <>Q => <>(Q /\ <>P)

\* Whenever P holds, S holds then or later.
Response(P, S) == P ~> S
ResponseAfter(P, S, Q) == [](Q => [](P => <>S))

\* P does not hold until S does. TLA+ cannot look back, so S must stay true once it is true: if it
\* does not, pass a Latch of it. Passing such an S itself may fail a good spec, but never passes a bad one.
Precedence(S, P) == [](P => S)
PrecedenceAfter(S, P, Q) == [](Q => [](P => S))

\* The value of a history variable that `set` makes true and `reset` makes false. If both hold, `reset` wins.
\* Conjoin h = Latch(FALSE, Q, R) to the initial predicate, and h' = Latch(h, Q', R') to the next-state action.
Latch(was, set, reset) == IF reset THEN FALSE ELSE IF set THEN TRUE ELSE was
=============================================================================
