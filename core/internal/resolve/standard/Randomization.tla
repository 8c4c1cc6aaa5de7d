---- MODULE Randomization ----
LOCAL INSTANCE Naturals
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE TLC

RECURSIVE Draw(_, _, _)
LOCAL Draw(count, from, drawn) ==
    IF count = 0 THEN drawn
    ELSE LET x == RandomElement(from) IN Draw(count - 1, from \ {x}, drawn \cup {x})

RandomSubset(k, S) == IF k >= Cardinality(S) THEN S ELSE Draw(k, S, {})

\* At most k subsets of S, which have n elements on average.
RandomSetOfSubsets(k, n, S) == {{x \in S : RandomElement(1..Cardinality(S)) <= n} : i \in 1..k}
====
