------------------------------- MODULE Models -------------------------------
(* What the models of kv check, and how far they go. System is KV on        *)
(* crashing nodes, against any provider of TotalOrder. The variable clients *)
(* is the history of calls, through both APIs.                              *)
EXTENDS System, FiniteSets, Reference

CONSTANTS Kinds,           \* of request: some of "put", "create", "delete", "get", "peek", PipelineNames and BoundedNames
          MaxDuplicates,   \* commands that the provider decides again
          MayClose         \* whether a stream may close while its node runs

Stock == INSTANCE StockBounds

ValueOf(i) == SubSeq("abcdefgh", i, i)

PutOp(value) == [type |-> "put", key |-> Key, value |-> value, prevKV |-> TRUE, ignoreValue |-> FALSE, mustExist |-> FALSE]
GetOp == [type |-> "range", lo |-> Key, hi |-> "l", limit |-> 0, revision |-> 0, countOnly |-> FALSE, keysOnly |-> FALSE,
          sortBy |-> "key", descending |-> FALSE, minMod |-> 0, maxMod |-> 0, minCreate |-> 0, maxCreate |-> 0]
DeleteOp == [type |-> "delete", lo |-> Key, hi |-> "l", prevKV |-> TRUE]
CreateOp(value) == [type |-> "txn", success |-> <<PutOp(value)>>, failure |-> <<GetOp>>,
                    compares |-> <<[lo |-> Key, hi |-> "l", target |-> "version", relation |-> "=", operand |-> 0]>>]

BoundedRequest(name, value) ==
    LET first == [type |-> "range", lo |-> Key, hi |-> "", limit |-> 1, revision |-> 0, countOnly |-> FALSE,
                  sortBy |-> "key", descending |-> FALSE, minMod |-> 0, maxMod |-> 0, minCreate |-> 0, maxCreate |-> 0]
        put == [PutOp(value) EXCEPT !.key = Other]
        ops == IF name = "swap" THEN <<first, put>> ELSE <<[type |-> "delete", lo |-> Key, hi |-> "", prevKV |-> TRUE]>>
    IN  [name |-> name, value |-> value, size |-> 1, kind |-> "write",
         op   |-> [type |-> "within", room |-> 2 * (PairBytes + Len(Key)) + ValueRoom(name),
                   op |-> [type |-> "txn", compares |-> <<>>, success |-> ops, failure |-> <<>>]]]

\* What the front end makes of one of Redis's lines.
Parsed(line) ==
    LET verb == line[1]
        args == Tail(line)
    IN  CASE verb \in {"GET", "MGET"} -> [type |-> "GET", keys |-> args]
          [] verb \in {"EXISTS", "DEL"} -> [type |-> verb, keys |-> args]
          [] verb \in {"SET", "MSET"} ->
                [type |-> "SET", pairs |-> [i \in 1..Len(args) \div 2 |-> <<args[2 * i - 1], args[2 * i]>>],
                 condition |-> IF Len(args) # 3 THEN "always" ELSE IF args[3] = "NX" THEN "absent" ELSE "present"]
          [] verb = "INCR" -> [type |-> "INCR", key |-> args[1]]

PipelineRequest(name, value) ==
    LET lines == Script(name, value) IN
    [name |-> name, value |-> value, size |-> 1,
     kind |-> IF \A i \in DOMAIN lines : lines[i][1] \in {"GET", "MGET", "EXISTS"} THEN "read" ELSE "write",
     op   |-> [type |-> "pipeline", room |-> Room, commands |-> [i \in DOMAIN lines |-> Parsed(lines[i])]]]

Request(name, value) ==
    IF name \in PipelineNames THEN PipelineRequest(name, value)
    ELSE IF name \in BoundedNames THEN BoundedRequest(name, value)
    ELSE [name |-> name, value |-> value, size |-> 1,
          kind |-> CASE name = "get" -> "read" [] name = "peek" -> "local" [] OTHER -> "write",
          op   |-> CASE name = "put" -> PutOp(value) [] name = "create" -> CreateOp(value)
                     [] name = "delete" -> DeleteOp [] OTHER -> GetOp]
Requests(i) == {Request(name, ValueOf(i)) : name \in Kinds}
-----------------------------------------------------------------------------
RECURSIVE ValuesIn(_)
ValuesIn(pairs) == IF pairs = <<>> THEN "" ELSE pairs[1][2].value \o ValuesIn(Tail(pairs))
BoundedSaid(reply) ==
    IF reply.error # "" THEN reply.error
    ELSE LET results == reply.result.results IN ValuesIn(results[1].pairs \o IF Len(results) = 2 THEN results[2].pairs ELSE <<>>)

Said(call) ==
    LET result == call.replies[1].result IN
    IF call.body.name \in PipelineNames THEN result
    ELSE IF call.body.name \in BoundedNames THEN BoundedSaid(call.replies[1])
    ELSE LET pairs == IF "results" \in DOMAIN result THEN result.results[1].pairs ELSE result.pairs
         IN  IF pairs = <<>> THEN Absent ELSE pairs[1][2].value

Answered == {i \in DOMAIN clients : clients[i].replies # <<>>}

\* A write that took effect within a snapshot which its node installed is told only that. It still has a place.
Lost == {i \in Answered : clients[i].replies[1].error = "reply lost"}

\* A peek may be stale, so it has no place in real time.
Earlier(i) == IF clients[i].body.name = "peek" THEN {} ELSE {j \in clients[i].after : clients[j].body.name # "peek"}

RECURSIVE Explains(_, _)
Explains(state, placed) ==
    \/ Answered \subseteq placed
    \/ \E i \in DOMAIN clients \ placed :
        LET next == Expected(state, clients[i].body) IN
        /\ Earlier(i) \subseteq placed
        /\ i \in Answered \ Lost => Said(clients[i]) = next.said /\ clients[i].replies[1].revision = next.state.revision
        /\ Explains(next.state, placed \cup {i})

Linearizable == Explains(Empty, {})

AnsweredOnce ==
    \A i \in Answered :
        /\ Len(clients[i].replies) = 1
        /\ i \in Lost => clients[i].body.kind = "write" /\ order_checkpoints # {}
        /\ i \notin Lost => clients[i].body.name \in BoundedNames \/ clients[i].replies[1].error = ""

\* So a snapshot holds just what the index that it was offered under says.
AppliedIsTheCursor == Settled => \A n \in Nodes : order_stream[n].open => applied[n] = order_stream[n].cursor

\* A read that has no answer yet waits somewhere, unless its node has crashed.
NoReadIsForgotten ==
    Settled => \A i \in DOMAIN clients \ Answered :
        LET n == clients[i].node
            Has(requests) == \E j \in DOMAIN requests : requests[j].id = clients[i].id
        IN  clients[i].id # 0 /\ clients[i].body.kind = "read" =>
                Has(reads[n]) \/ Has(reading[n]) \/ \E lane \in 1..Lanes : Has(lanes[n][lane].riders)

ReplicasAgree ==
    \A a, b \in Nodes : applied[a] = applied[b] => data[a] = data[b] /\ revision[a] = revision[b] /\ latest[a] = latest[b]
-----------------------------------------------------------------------------
\* The digits against arithmetic, and at the edges that a model's counters never reach.
ASSUME \A n \in -120..120 \cup {-1000, 999} : IsInteger(ToString(n)) /\ Successor(ToString(n)) = ToString(n + 1)
ASSUME IsInteger("-9223372036854775808") /\ IsInteger("9223372036854775807")
ASSUME \A text \in {"", "-", "-0", "00", "01", "+1", " 1", "1 ", "1.0", "--1", "a",
                    "9223372036854775808", "-9223372036854775809", "10000000000000000000"} : ~IsInteger(text)
-----------------------------------------------------------------------------
Symmetry == Permutations(Nodes)

\* For _POSSIBLE: the bounds must leave room for it.
AllAnswered == Cardinality(Answered) = Stock!MaxRequests
ReadRides == \E n \in Nodes, lane \in 1..Lanes : lanes[n][lane].riders # <<>>
ReplyIsLost == Lost # {}
ReplacementAnswers == \E i \in Answered : clients[i].id # 0 /\ generation[clients[i].node] > 0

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
