-------------------------------- MODULE Cells --------------------------------
(* The replicated data type. A replica is a vector clock and a map from keys *)
(* to cells. A cell is a set of dots <<node, number, share>>, each left by   *)
(* the update with that tag. A member's dots are its adds that still stand,  *)
(* and a counter has one for each node's share.                              *)
(*                                                                           *)
(* A dot that the clock covers and the cell lacks has been dropped. So a     *)
(* remove needs no tombstone, and an empty cell is not kept.                 *)
EXTENDS Integers, Sequences, TLC, OrderedMap

CONSTANT Nodes

Max(a, b) == IF a > b THEN a ELSE b

Zero == [n \in Nodes |-> 0]
Covers(a, b) == \A n \in Nodes : a[n] >= b[n]
Latest(a, b) == [n \in Nodes |-> Max(a[n], b[n])]

IsCounter(key) == SubSeq(key, 1, 1) = "c"
CellOf(cells, key) == IF key \in DOMAIN cells THEN cells[key] ELSE {}
Unseen(cell, clock) == {dot \in cell : dot[2] > clock[dot[1]]}

Merge(a, clockA, b, clockB) == (a \cap b) \cup Unseen(a, clockB) \cup Unseen(b, clockA)

Shares(cell) == [n \in {dot[1] : dot \in cell} |-> (CHOOSE dot \in cell : dot[1] = n)[3]]
ValueOf(key, cell) == IF IsCounter(key) THEN Shares(cell) ELSE cell # {}

\* The cell after one operation of the update with the tag <<node, number>>.
Updated(key, cell, operation, node, number, seen) ==
    IF IsCounter(key)
    THEN LET shares == Shares(cell) @@ (node :> 0)
         IN  {dot \in cell : dot[1] # node} \cup {<<node, number, shares[node] + operation>>}
    ELSE Unseen(cell, seen) \cup IF operation THEN {<<node, number, 0>>} ELSE {}

Pairs(map) == MapRange(map, "", "", 0)

\* It halves the range, so that the depth of the recursion does not limit a map's size.
RECURSIVE StoredRange(_, _, _, _)
StoredRange(cells, pairs, first, last) ==
    IF first > last THEN cells
    ELSE IF first < last
    THEN LET middle == (first + last) \div 2 IN StoredRange(StoredRange(cells, pairs, first, middle), pairs, middle + 1, last)
    ELSE IF pairs[first][2] = {} THEN MapDelete(cells, pairs[first][1]) ELSE MapPut(cells, pairs[first][1], pairs[first][2])

\* The map with each of the pairs <<key, cell>> put in it.
Stored(cells, pairs) == StoredRange(cells, pairs, 1, Len(pairs))

Values(pairs) == [i \in DOMAIN pairs |-> <<pairs[i][1], ValueOf(pairs[i][1], pairs[i][2])>>]
=============================================================================
