---- MODULE Models ----
EXTENDS System

\* Each job has a digit of its own, so a total shows how often it was done.
Jobs(i) == {[job |-> 10 ^ (i - 1)]}
RECURSIVE TotalOf(_)
TotalOf(nodes) == IF nodes = {} THEN 0 ELSE LET n == CHOOSE c \in nodes : TRUE IN total[n] + TotalOf(nodes \ {n})
TimesDone(i) == (TotalOf(Consumers) \div clients[i].body.job) % 10
TimesQueued(i) == IF clients[i].replies = <<[queued |-> TRUE]>> THEN 1 ELSE 0

WithinCapacity == Len(jobs) <= Capacity
NoJobIsDoneTwice == \A i \in DOMAIN clients : TimesDone(i) <= TimesQueued(i)
EveryJobIsDone == <>[](\A i \in DOMAIN clients : TimesDone(i) = TimesQueued(i))
====
