---- MODULE Limiter ----
\* The model of limiter_test.go, in TLA+.
EXTENDS Naturals, Sequences
CONSTANT Limit
VARIABLE ages

Init == ages = <<>>
Send == Len(ages) < Limit /\ ages' = Append(ages, 0)
Tick == ages' = SelectSeq([i \in DOMAIN ages |-> ages[i] + 1], LAMBDA age : age <= 10)
Spec == Init /\ [][Send \/ Tick]_ages /\ WF_ages(Tick)

AtMostFive == Len(ages) <= 5
Reopens == []<>ENABLED Send
====
