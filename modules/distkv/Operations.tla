----------------------------- MODULE Operations -----------------------------
(* What a request does to a store, with the meaning that etcd gives it.      *)
(*                                                                           *)
(* A store is a revision and a map from keys to entries                      *)
(* [value, create, mod, version]. An operation is a record whose type is     *)
(* "range", "put", "delete" or "txn". It yields a list of changes rather     *)
(* than a new map, so that a request that fails half way leaves no trace.    *)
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

Found(now, count, more, pairs) == [revision |-> now, count |-> count, more |-> more, pairs |-> pairs]

Find(map, now, op) ==
    LET count == MapCount(map, op.lo, op.hi) IN
    IF op.countOnly THEN Found(now, count, FALSE, <<>>)
    ELSE IF /\ op.sortBy = "key" /\ ~op.descending
            /\ op.minMod = 0 /\ op.maxMod = 0 /\ op.minCreate = 0 /\ op.maxCreate = 0
    THEN Found(now, count, op.limit > 0 /\ count > op.limit, MapRange(map, op.lo, op.hi, op.limit))
    ELSE LET all == SortSeq(SelectSeq(MapRange(map, op.lo, op.hi, 0), LAMBDA pair : Wanted(op, pair[2])),
                            LAMBDA p, q : Precedes(op, p, q))
             more == op.limit > 0 /\ Len(all) > op.limit
         IN  Found(now, count, more, IF more THEN SubSeq(all, 1, op.limit) ELSE all)

Relates(actual, compare) ==
    CASE compare.relation = "="  -> actual = compare.operand
      [] compare.relation = "!=" -> actual # compare.operand
      [] compare.relation = "<"  -> Below(actual, compare.operand, compare.target)
      [] compare.relation = ">"  -> Below(compare.operand, actual, compare.target)

Holds(map, compare) ==
    LET pairs == MapRange(map, compare.lo, compare.hi, 0)
    IN  IF pairs = <<>> THEN compare.target # "value" /\ Relates(0, compare)
        ELSE \A i \in DOMAIN pairs : Relates(Attribute(pairs[i], compare.target), compare)

\* Every comparison, however deeply nested, looks at the store as it was before the request.
RECURSIVE Chosen(_, _)
Chosen(map, op) ==
    IF op.type # "txn" THEN op
    ELSE LET succeeded == \A i \in DOMAIN op.compares : Holds(map, op.compares[i])
             branch == IF succeeded THEN op.success ELSE op.failure
         IN  [type |-> "txn", succeeded |-> succeeded, ops |-> [i \in DOMAIN branch |-> Chosen(map, branch[i])]]

RECURSIVE NeedsMissingKey(_, _), ReadsFuture(_, _)
NeedsMissingKey(map, op) ==
    \/ op.type = "put" /\ op.mustExist /\ op.key \notin DOMAIN map
    \/ op.type = "txn" /\ \E i \in DOMAIN op.ops : NeedsMissingKey(map, op.ops[i])
ReadsFuture(revision, op) ==
    \/ op.type = "range" /\ op.revision > revision
    \/ op.type = "txn" /\ \E i \in DOMAIN op.ops : ReadsFuture(revision, op.ops[i])

Outcome(changes, result, readsPast) == [changes |-> changes, result |-> result, readsPast |-> readsPast]

Put(map, next, op) ==
    LET exists == op.key \in DOMAIN map
        old == IF exists THEN map[op.key] ELSE [value |-> "", create |-> next, mod |-> 0, version |-> 0]
        entry == [value |-> IF op.ignoreValue THEN old.value ELSE op.value,
                  create |-> old.create, mod |-> next, version |-> old.version + 1]
    IN  Outcome(<<[type |-> "put", key |-> op.key, entry |-> entry]>>,
                [revision |-> next, pairs |-> IF exists /\ op.prevKV THEN <<<<op.key, old>>>> ELSE <<>>], FALSE)

Delete(map, now, next, op) ==
    LET count == MapCount(map, op.lo, op.hi)
    IN  Outcome(IF count = 0 THEN <<>> ELSE <<op>>,
                [revision |-> IF count = 0 THEN now ELSE next, count |-> count,
                 pairs |-> IF op.prevKV THEN MapRange(map, op.lo, op.hi, 0) ELSE <<>>], FALSE)

\* All changes of a request share the revision next, which is also now from the first of them on.
RECURSIVE Run(_, _, _, _), RunAll(_, _, _, _)
Run(map, now, next, op) ==
    CASE op.type = "range"  -> Outcome(<<>>, Find(map, now, op), op.revision # 0 /\ op.revision # now)
      [] op.type = "put"    -> Put(map, next, op)
      [] op.type = "delete" -> Delete(map, now, next, op)
      [] op.type = "txn"    -> LET all == RunAll(map, now, next, op.ops)
                               IN  [all EXCEPT !.result = [succeeded |-> op.succeeded, results |-> @]]
RunAll(map, now, next, ops) ==
    IF ops = <<>> THEN Outcome(<<>>, <<>>, FALSE)
    ELSE LET first == Run(map, now, next, Head(ops))
             rest == RunAll(Changed(map, first.changes), IF first.changes = <<>> THEN now ELSE next, next, Tail(ops))
         IN  Outcome(first.changes \o rest.changes, <<first.result>> \o rest.result, first.readsPast \/ rest.readsPast)

Answer(changes, error, revision, result) ==
    [changes |-> changes, reply |-> [error |-> error, revision |-> revision, result |-> result]]

\* The changes that one request makes, and its reply.
Execute(map, revision, request) ==
    LET op == Chosen(map, request) IN
    IF NeedsMissingKey(map, op) THEN Answer(<<>>, "key not found", revision, <<>>)
    ELSE IF ReadsFuture(revision, op) THEN Answer(<<>>, "future revision", revision, <<>>)
    ELSE LET done == Run(map, revision, revision + 1, op)
         IN  IF done.readsPast THEN Answer(<<>>, "old revision", revision, <<>>)
             ELSE Answer(done.changes, "", IF done.changes = <<>> THEN revision ELSE revision + 1, done.result)
=============================================================================
