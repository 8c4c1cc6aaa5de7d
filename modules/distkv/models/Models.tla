------------------------------- MODULE Models -------------------------------
(* What the models of kv check, and how far they go. System is KV on        *)
(* crashing nodes, against any provider of TotalOrder. The variable clients *)
(* is the history of calls, which all concern one key.                      *)
EXTENDS System, FiniteSets

CONSTANTS Kinds,           \* of request: some of "put", "create", "delete", "get" and "peek"
          MaxDuplicates,   \* commands that the provider decides again
          MayClose         \* whether a stream may close while its node runs

Stock == INSTANCE StockBounds

Key == "k"
ValueOf(i) == SubSeq("abcdefgh", i, i)

PutOp(value) == [type |-> "put", key |-> Key, value |-> value, prevKV |-> TRUE, ignoreValue |-> FALSE, mustExist |-> FALSE]
GetOp == [type |-> "range", lo |-> Key, hi |-> "l", limit |-> 0, revision |-> 0, countOnly |-> FALSE, keysOnly |-> FALSE,
          sortBy |-> "key", descending |-> FALSE, minMod |-> 0, maxMod |-> 0, minCreate |-> 0, maxCreate |-> 0]
DeleteOp == [type |-> "delete", lo |-> Key, hi |-> "l", prevKV |-> TRUE]
CreateOp(value) == [type |-> "txn", success |-> <<PutOp(value)>>, failure |-> <<GetOp>>,
                    compares |-> <<[lo |-> Key, hi |-> "l", target |-> "version", relation |-> "=", operand |-> 0]>>]

Request(name, value) ==
    [name |-> name, value |-> value, size |-> 1,
     kind |-> CASE name = "get" -> "read" [] name = "peek" -> "local" [] OTHER -> "write",
     op   |-> CASE name = "put" -> PutOp(value) [] name = "create" -> CreateOp(value)
                [] name = "delete" -> DeleteOp [] OTHER -> GetOp]
Requests(i) == {Request(name, ValueOf(i)) : name \in Kinds}
-----------------------------------------------------------------------------
(* The reference is a register, and shares nothing with Operations. Every   *)
(* request returns the value that it found, and the revision that it left.  *)
Absent == ""
Empty == [value |-> Absent, revision |-> 1]

After(register, request) ==
    LET Write(value) == [value |-> value, revision |-> register.revision + 1] IN
    CASE request.name = "put" -> Write(request.value)
      [] request.name = "create" /\ register.value = Absent -> Write(request.value)
      [] request.name = "delete" /\ register.value # Absent -> Write(Absent)
      [] OTHER -> register

ValueFound(call) ==
    LET result == call.replies[1].result
        pairs == IF "results" \in DOMAIN result THEN result.results[1].pairs ELSE result.pairs
    IN  IF pairs = <<>> THEN Absent ELSE pairs[1][2].value

Answered == {i \in DOMAIN clients : clients[i].replies # <<>>}

\* A peek may be stale, so it has no place in real time.
Earlier(i) == IF clients[i].body.name = "peek" THEN {} ELSE {j \in clients[i].after : clients[j].body.name # "peek"}

RECURSIVE Explains(_, _)
Explains(register, placed) ==
    \/ Answered \subseteq placed
    \/ \E i \in DOMAIN clients \ placed :
        LET next == After(register, clients[i].body) IN
        /\ Earlier(i) \subseteq placed
        /\ i \in Answered => ValueFound(clients[i]) = register.value /\ clients[i].replies[1].revision = next.revision
        /\ Explains(next, placed \cup {i})

Linearizable == Explains(Empty, {})

AnsweredOnce == \A i \in Answered : Len(clients[i].replies) = 1 /\ clients[i].replies[1].error = ""

ReplicasAgree ==
    \A a, b \in Nodes : applied[a] = applied[b] => data[a] = data[b] /\ revision[a] = revision[b] /\ latest[a] = latest[b]
-----------------------------------------------------------------------------
Symmetry == Permutations(Nodes)

\* For _POSSIBLE: the bounds must leave room for it.
AllAnswered == Cardinality(Answered) = Stock!MaxRequests

Decided == {order_decided[i] : i \in DOMAIN order_decided}

BoundedProvider(n, e) ==
    CASE e.event = "Accept" /\ e.index > Len(order_decided) /\ e.cmd \in Decided ->
            Len(order_decided) - Cardinality(Decided) < MaxDuplicates
      [] e.event = "Close" -> MayClose
      [] OTHER -> TRUE
-----------------------------------------------------------------------------
(* Liveness. No state is cut off, so the bounds cannot make it vacuous.     *)
Proposed(log) == {log[i].event.cmd : i \in {j \in DOMAIN log : log[j].event.event = "Propose"}}

\* Of the runtime: it takes the arms of an either in turn, and timers keep firing.
InTurn ==
    \A n \in Nodes :
        /\ SF_vars(store(n) /\ counter'[n] # counter[n])
        /\ SF_vars(store(n) /\ reading[n] = <<>> /\ reading'[n] # <<>>)
        /\ \A lane \in 1..Lanes : SF_vars(store(n) /\ order[n] = <<>> /\ \E c \in Proposed(order'[n]) : c.id.lane = lane)

\* Unless its node crashes, which sets its id to 0.
EventuallyAnswered == <>[](\A i \in DOMAIN clients : i \in Answered \/ clients[i].id = 0)
=============================================================================
