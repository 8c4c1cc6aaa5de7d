------------------------------- MODULE Models -------------------------------
(* What the models of sets check, and how far they go. System is Sets on    *)
(* crashing nodes, against any provider of MergedView. The variable clients *)
(* is the history of calls, which all concern one name and one member.      *)
EXTENDS System

CONSTANTS Pipelines,   \* what a request may be: each is a sequence of the types of commands
          MayClose     \* whether a stream may close while its node runs

Stock == INSTANCE StockBounds

\* Amounts are powers of 10, so a count shows how often it holds each call.
Amount(i) == 10 ^ (i - 1)
Digit(count, i) == (count \div Amount(i)) % 10

Command(type, i) == [type |-> type, counter |-> "c", lo |-> "s/", hi |-> "s0", keys |-> <<"s/x">>, amount |-> Amount(i)]
Request(types, i) ==
    [writes |-> \E k \in DOMAIN types : types[k] \in {"sadd", "srem", "incrby"}, size |-> 1,
     commands |-> [k \in DOMAIN types |-> Command(types[k], i)]]
Requests(i) == {Request(types, i) : types \in Pipelines}

Calls == DOMAIN clients
Answered == {i \in Calls : clients[i].replies # <<>>}
Doing(type) == {i \in Calls : \E k \in DOMAIN clients[i].body.commands : clients[i].body.commands[k].type = type}
Writing == {i \in Calls : clients[i].body.writes}

AnsweredOnce == \A i \in Answered : Len(clients[i].replies) = 1
-----------------------------------------------------------------------------
(* While only one node is written to, its clients see one Redis. The        *)
(* reference shares nothing with Commands.                                  *)
Empty == [member |-> FALSE, counts |-> FALSE, count |-> 0, results |-> <<>>]

RedisStep(redis, command) ==
    LET Gives(after, kind, value) == [after EXCEPT !.results = Append(@, [kind |-> kind, value |-> value])]
        found == IF redis.member THEN 1 ELSE 0
        type == command.type
    IN  IF (type \in {"incrby", "get"} /\ redis.member) \/ (type \notin {"incrby", "get"} /\ redis.counts) THEN Gives(redis, "wrongtype", 0)
        ELSE CASE type = "sadd" -> Gives([redis EXCEPT !.member = TRUE], "integer", 1 - found)
               [] type = "srem" -> Gives([redis EXCEPT !.member = FALSE], "integer", found)
               [] type = "smembers" -> Gives(redis, "members", IF redis.member THEN << <<"s/x", TRUE>> >> ELSE <<>>)
               [] type = "get" -> Gives(redis, IF redis.counts THEN "count" ELSE "missing", redis.count)
               [] type = "incrby" ->
                    IF redis.count + command.amount > MaxCount \div (Cardinality(Nodes) + 1) THEN Gives(redis, "overflow", 0)
                    ELSE Gives([redis EXCEPT !.counts = TRUE, !.count = @ + command.amount], "integer", redis.count + command.amount)
               [] OTHER -> Gives(redis, "integer", found)

RECURSIVE RedisRun(_, _)
RedisRun(redis, commands) == IF commands = <<>> THEN redis ELSE RedisRun(RedisStep(redis, Head(commands)), Tail(commands))

RECURSIVE Explains(_, _)
Explains(redis, left) ==
    \/ left \cap Answered = {}
    \/ \E i \in left :
        LET next == RedisRun([redis EXCEPT !.results = <<>>], clients[i].body.commands) IN
        /\ clients[i].after \cap left = {}
        /\ i \in Answered => \A k \in DOMAIN next.results :
                                /\ clients[i].replies[1][k].kind = next.results[k].kind
                                /\ clients[i].replies[1][k].value = next.results[k].value
        /\ Explains(next, left \ {i})

At(n) == {i \in Calls : clients[i].node = n}

LoneWriterIsLinearizable == \A n \in Nodes : Writing \subseteq At(n) => Explains(Empty, At(n))
-----------------------------------------------------------------------------
(* With several writers. These speak of requests that have one command.     *)
Succeeded(type) == {i \in Doing(type) \cap Answered : Len(clients[i].body.commands) = 1 /\ clients[i].replies[1][1].kind = "integer"}

UpToDate(n) == whole[n] /\ \A m \in Nodes : clock[n][m] = Len(replica_history[m])

Convergence == \A a, b \in Nodes : whole[a] /\ whole[b] /\ clock[a] = clock[b] => view[a] = view[b]

\* No remove had seen this add, even if the add found the member there.
AddWins ==
    (\E add \in Succeeded("sadd") : Doing("srem") \subseteq clients[add].after)
        => \A n \in Nodes : UpToDate(n) => "s/x" \in DOMAIN view[n]

CountedOnce ==
    \A n \in Nodes : UpToDate(n) =>
        \A i \in Calls :
            LET times == Digit(Count(Lookup(view[n], "c", <<>>)), i) IN IF i \in Succeeded("incrby") THEN times = 1 ELSE times <= 1
-----------------------------------------------------------------------------
Symmetry == Permutations(Nodes)

BoundedProvider(n, e) == e.event = "Close" => MayClose

\* For _POSSIBLE: the bounds must leave room for it.
AllAnswered == Cardinality(Answered) = Stock!MaxRequests
-----------------------------------------------------------------------------
\* Of the runtime: it takes the arms of an either in turn.
InTurn ==
    \A n \in Nodes :
        /\ SF_vars(server(n) /\ Len(reads'[n]) < Len(reads[n]))
        /\ SF_vars(server(n) /\ Len(writes'[n]) < Len(writes[n]))
        /\ SF_vars(server(n) /\ pending[n].state = "unsent" /\ pending'[n].state = "sent")

\* Unless its node crashes, which sets its id to 0.
EventuallyAnswered == <>[](\A i \in Calls : i \in Answered \/ clients[i].id = 0)

EventuallyConverged == <>[](\A a, b \in Nodes : view[a] = view[b])
=============================================================================
