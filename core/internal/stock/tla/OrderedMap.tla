----------------------------- MODULE OrderedMap -----------------------------
(* A map is a function on byte strings, and <<>> is the empty one. A range   *)
(* runs from lo up to but not including hi, or without end if hi is "".      *)
(* On a stored map these operators, m[key] and key \in DOMAIN m touch only   *)
(* the keys that they name. Anything else loads the whole map.               *)
EXTENDS Bytes
LOCAL INSTANCE Integers
LOCAL INSTANCE FiniteSets
LOCAL INSTANCE Sequences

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

\* MapRange in bounded memory, for a map of records. Each pair takes from room the lengths of its key and of the
\* string in its field, and overhead more. The result has the pairs and the room left, or else no pairs and -1.
MapLoad(m, lo, hi, limit, field, overhead, room) ==
    LET pairs == MapRange(m, lo, hi, limit)
        left[i \in 0..Len(pairs)] == IF i = 0 THEN room ELSE left[i - 1] - Len(pairs[i][1]) - Len(pairs[i][2][field]) - overhead
    IN  IF \E i \in 0..Len(pairs) : left[i] < 0 THEN [pairs |-> <<>>, left |-> -1] ELSE [pairs |-> pairs, left |-> left[Len(pairs)]]
=============================================================================
