----------------------------- MODULE Operations -----------------------------
(* What a request does to a store, with the meaning that etcd gives it.      *)
(*                                                                           *)
(* A store is a revision and a map from keys to entries                      *)
(* [value, create, mod, version]. An operation is a record whose type is     *)
(* "range", "put", "delete" or "txn". It yields a list of changes rather     *)
(* than a new map, so that a request that fails half way leaves no trace.    *)
(*                                                                           *)
(* A request is an operation, or [type |-> "within", room, op]. That one may *)
(* load only room bytes, and otherwise fails. So no request can exhaust a    *)
(* replica's memory, and all replicas agree on which ones fail.              *)
EXTENDS Integers, Sequences, TLC, OrderedMap

\* By halves, since a batch may hold more changes than a stack has room for.
RECURSIVE Changed(_, _)
Changed(map, changes) ==
    IF changes = <<>> THEN map
    ELSE IF Len(changes) = 1
    THEN LET c == changes[1]
         IN  CASE c.type = "put"    -> MapPut(map, c.key, c.entry)
               [] c.type = "remove" -> MapDelete(map, c.key)
               [] c.type = "delete" -> MapDeleteRange(map, c.lo, c.hi)
    ELSE LET half == Len(changes) \div 2
         IN  Changed(Changed(map, SubSeq(changes, 1, half)), SubSeq(changes, half + 1, Len(changes)))

Attribute(pair, name) == CASE name = "key" -> pair[1] [] name = "lease" -> 0 [] OTHER -> pair[2][name]
Below(a, b, name) == IF name \in {"key", "value"} THEN BytesLess(a, b) ELSE a < b

\* Zero is no bound.
Between(n, lo, hi) == (lo = 0 \/ n >= lo) /\ (hi = 0 \/ n <= hi)
Wanted(op, entry) == Between(entry.mod, op.minMod, op.maxMod) /\ Between(entry.create, op.minCreate, op.maxCreate)

Precedes(op, p, q) ==
    LET a == Attribute(p, op.sortBy)
        b == Attribute(q, op.sortBy)
    IN  IF a = b THEN BytesLess(p[1], q[1]) ELSE Below(a, b, op.sortBy) # op.descending

\* About what a pair takes in memory, beyond its key and value.
PairBytes == 256
Load(map, lo, hi, limit, room) == MapLoad(map, lo, hi, limit, "value", PairBytes, room)

\* The room left is negative if there was too little, and the rest then means nothing.
Outcome(changes, result, readsPast, left) == [changes |-> changes, result |-> result, readsPast |-> readsPast, left |-> left]
NoRoom == Outcome(<<>>, <<>>, FALSE, -1)

Found(now, op, count, more, pairs, left) ==
    Outcome(<<>>, [revision |-> now, count |-> count, more |-> more, pairs |-> pairs], op.revision # 0 /\ op.revision # now, left)

Find(map, now, op, room) ==
    IF op.countOnly THEN Found(now, op, MapCount(map, op.lo, op.hi), FALSE, <<>>, room)
    ELSE LET asStored == /\ op.sortBy = "key" /\ ~op.descending
                         /\ op.minMod = 0 /\ op.maxMod = 0 /\ op.minCreate = 0 /\ op.maxCreate = 0
             loaded == Load(map, op.lo, op.hi, IF asStored THEN op.limit ELSE 0, room)
             length == Len(loaded.pairs)
         IN  IF loaded.left < 0 THEN NoRoom
             ELSE IF asStored
             THEN LET count == IF op.limit > 0 /\ length = op.limit THEN MapCount(map, op.lo, op.hi) ELSE length
                  IN  Found(now, op, count, count > length, loaded.pairs, loaded.left)
             ELSE LET all == SortSeq(SelectSeq(loaded.pairs, LAMBDA pair : Wanted(op, pair[2])), LAMBDA p, q : Precedes(op, p, q))
                      more == op.limit > 0 /\ Len(all) > op.limit
                  IN  Found(now, op, length, more, IF more THEN SubSeq(all, 1, op.limit) ELSE all, loaded.left)

Relates(actual, compare) ==
    CASE compare.relation = "="  -> actual = compare.operand
      [] compare.relation = "!=" -> actual # compare.operand
      [] compare.relation = "<"  -> Below(actual, compare.operand, compare.target)
      [] compare.relation = ">"  -> Below(compare.operand, actual, compare.target)

Holds(pairs, compare) ==
    IF pairs = <<>> THEN compare.target # "value" /\ Relates(0, compare)
    ELSE \A i \in DOMAIN pairs : Relates(Attribute(pairs[i], compare.target), compare)

\* A comparison keeps nothing of what it loads, so each has all the room.
Verdict(map, compare, room) ==
    LET loaded == Load(map, compare.lo, compare.hi, 0, room)
    IN  IF loaded.left < 0 THEN "no room" ELSE IF Holds(loaded.pairs, compare) THEN "holds" ELSE "fails"

\* Every comparison, however deeply nested, looks at the store as it was before the request.
RECURSIVE Chosen(_, _, _)
Chosen(map, op, room) ==
    IF op.type # "txn" THEN op
    ELSE LET verdicts == {Verdict(map, op.compares[i], room) : i \in DOMAIN op.compares}
             succeeded == "fails" \notin verdicts
             branch == IF succeeded THEN op.success ELSE op.failure
         IN  IF succeeded /\ "no room" \in verdicts THEN [type |-> "undecided"]
             ELSE [type |-> "txn", succeeded |-> succeeded, ops |-> [i \in DOMAIN branch |-> Chosen(map, branch[i], room)]]

RECURSIVE NeedsMissingKey(_, _), ReadsFuture(_, _)
NeedsMissingKey(map, op) ==
    \/ op.type = "put" /\ op.mustExist /\ op.key \notin DOMAIN map
    \/ op.type = "txn" /\ \E i \in DOMAIN op.ops : NeedsMissingKey(map, op.ops[i])
ReadsFuture(revision, op) ==
    \/ op.type = "range" /\ op.revision > revision
    \/ op.type = "txn" /\ \E i \in DOMAIN op.ops : ReadsFuture(revision, op.ops[i])

Storing(map, next, key, value) ==
    LET old == IF key \in DOMAIN map THEN map[key] ELSE [create |-> next, version |-> 0]
    IN  [type |-> "put", key |-> key, entry |-> [value |-> value, create |-> old.create, mod |-> next, version |-> old.version + 1]]

Put(map, next, op, room) ==
    LET exists == op.key \in DOMAIN map
        shown == exists /\ op.prevKV
        value == IF ~op.ignoreValue THEN op.value ELSE IF exists THEN map[op.key].value ELSE ""
    IN  Outcome(<<Storing(map, next, op.key, value)>>,
                [revision |-> next, pairs |-> IF shown THEN <<<<op.key, map[op.key]>>>> ELSE <<>>], FALSE,
                IF exists /\ (op.prevKV \/ op.ignoreValue) THEN room - Len(op.key) - Len(map[op.key].value) - PairBytes ELSE room)

Delete(map, now, next, op, room) ==
    LET shown == IF op.prevKV THEN Load(map, op.lo, op.hi, 0, room) ELSE [pairs |-> <<>>, left |-> room]
        count == IF op.prevKV THEN Len(shown.pairs) ELSE MapCount(map, op.lo, op.hi)
    IN  Outcome(IF count = 0 THEN <<>> ELSE <<op>>,
                [revision |-> IF count = 0 THEN now ELSE next, count |-> count, pairs |-> shown.pairs], FALSE, shown.left)

\* All changes of a request share the revision next, which is also now from the first of them on.
RECURSIVE Run(_, _, _, _, _), RunAll(_, _, _, _, _)
Run(map, now, next, op, room) ==
    CASE op.type = "range"     -> Find(map, now, op, room)
      [] op.type = "put"       -> Put(map, next, op, room)
      [] op.type = "delete"    -> Delete(map, now, next, op, room)
      [] op.type = "undecided" -> NoRoom
      [] op.type = "txn"       -> LET all == RunAll(map, now, next, op.ops, room)
                                  IN  [all EXCEPT !.result = [succeeded |-> op.succeeded, results |-> @]]
RunAll(map, now, next, ops, room) ==
    IF ops = <<>> \/ room < 0 THEN Outcome(<<>>, <<>>, FALSE, room)
    ELSE LET first == Run(map, now, next, Head(ops), room)
             rest == RunAll(Changed(map, first.changes), IF first.changes = <<>> THEN now ELSE next, next, Tail(ops), first.left)
         IN  Outcome(first.changes \o rest.changes, <<first.result>> \o rest.result, first.readsPast \/ rest.readsPast, rest.left)

Answer(changes, error, revision, result) ==
    [changes |-> changes, reply |-> [error |-> error, revision |-> revision, result |-> result]]

ExecuteWithin(map, revision, operation, room) ==
    LET op == Chosen(map, operation, room) IN
    IF NeedsMissingKey(map, op) THEN Answer(<<>>, "key not found", revision, <<>>)
    ELSE IF ReadsFuture(revision, op) THEN Answer(<<>>, "future revision", revision, <<>>)
    ELSE LET done == Run(map, revision, revision + 1, op, room)
         IN  IF done.left < 0 THEN Answer(<<>>, "no room", revision, <<>>)
             ELSE IF done.readsPast THEN Answer(<<>>, "old revision", revision, <<>>)
             ELSE Answer(done.changes, "", IF done.changes = <<>> THEN revision ELSE revision + 1, done.result)

\* The changes that one request makes, and its reply. One that names no room has the most that TLC can count.
Execute(map, revision, request) ==
    IF request.type = "within" THEN ExecuteWithin(map, revision, request.op, request.room)
    ELSE ExecuteWithin(map, revision, request, 2147483647)
=============================================================================
