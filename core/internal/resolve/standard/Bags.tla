---- MODULE Bags ----
\* A bag is a function from its elements to how often each occurs, which is at least once.
EXTENDS TLC
LOCAL INSTANCE Naturals

IsABag(B) == \A e \in DOMAIN B : B[e] \in Nat /\ B[e] > 0
BagToSet(B) == DOMAIN B
SetToBag(S) == [e \in S |-> 1]
BagIn(e, B) == e \in DOMAIN B
EmptyBag == <<>>
CopiesIn(e, B) == IF e \in DOMAIN B THEN B[e] ELSE 0

A (+) B == [e \in DOMAIN A \cup DOMAIN B |-> CopiesIn(e, A) + CopiesIn(e, B)]
A (-) B == [e \in {d \in DOMAIN A : A[d] > CopiesIn(d, B)} |-> A[e] - CopiesIn(e, B)]
A \sqsubseteq B == \A e \in DOMAIN A : A[e] <= CopiesIn(e, B)

RECURSIVE Total(_, _)
LOCAL Total(counts, keys) ==
    IF keys = {} THEN 0
    ELSE LET key == CHOOSE k \in keys : TRUE IN counts[key] + Total(counts, keys \ {key})

BagCardinality(B) == Total(B, DOMAIN B)
BagUnion(S) == [e \in UNION {DOMAIN B : B \in S} |-> Total([B \in S |-> CopiesIn(e, B)], S)]
BagOfAll(F(_), B) == [image \in {F(e) : e \in DOMAIN B} |-> Total(B, {e \in DOMAIN B : F(e) = image})]

RECURSIVE SubBagsOn(_, _)
LOCAL SubBagsOn(B, keys) ==
    IF keys = {} THEN {EmptyBag}
    ELSE LET key == CHOOSE k \in keys : TRUE
             rest == SubBagsOn(B, keys \ {key})
         IN rest \cup {(key :> n) @@ sub : n \in 1..B[key], sub \in rest}

SubBag(B) == SubBagsOn(B, DOMAIN B)
====
