----------------------------- MODULE OrderedMap -----------------------------
(* A map is a function on byte strings, and <<>> is the empty one. A range   *)
(* runs from lo up to but not including hi, or without end if hi is "".      *)
(* On a stored map these operators, m[key] and key \in DOMAIN m touch only   *)
(* the keys that they name. Anything else loads the whole map.               *)
EXTENDS Bytes
LOCAL INSTANCE Integers
LOCAL INSTANCE FiniteSets

LOCAL Keys(m, lo, hi) == {k \in DOMAIN m : ~BytesLess(k, lo) /\ (hi = "" \/ BytesLess(k, hi))}

MapPut(m, key, value) == [k \in DOMAIN m \cup {key} |-> IF k = key THEN value ELSE m[k]]

MapDelete(m, key) == [k \in DOMAIN m \ {key} |-> m[k]]

MapDeleteRange(m, lo, hi) == [k \in DOMAIN m \ Keys(m, lo, hi) |-> m[k]]

MapCount(m, lo, hi) == Cardinality(Keys(m, lo, hi))

\* The pairs <<key, value>> of a range in order, and at most limit of them if that is positive.
MapRange(m, lo, hi, limit) ==
    LET keys == Keys(m, lo, hi)
        Nth(i) == CHOOSE k \in keys : Cardinality({j \in keys : BytesLess(j, k)}) = i - 1
        count == IF limit > 0 /\ limit < Cardinality(keys) THEN limit ELSE Cardinality(keys)
    IN  [i \in 1..count |-> <<Nth(i), m[Nth(i)]>>]
=============================================================================
