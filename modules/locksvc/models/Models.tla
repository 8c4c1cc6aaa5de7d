------------------------------- MODULE Models -------------------------------
(* What the models of lock check, and how far they go. System is Lock on    *)
(* crashing nodes, against any provider of TotalOrder. The variable clients *)
(* is the history of calls.                                                 *)
EXTENDS System, Reference

CONSTANTS Clients,         \* how many make a claim
          Kinds,           \* of further request: some of "again", "alter", "renew", "forge", "release", "withdraw", "watch" and "list"
          Expiring,        \* the nodes whose clocks run
          MaxDuplicates,   \* commands that the provider decides again
          MayClose         \* whether a stream may close while its node runs

\* The second client stands between two that have no lock in common.
Wants(c) == <<<<"a">>, <<"a", "b">>, <<"b">>>>[((c - 1) % 3) + 1]
\* In ticks. One is enough to tell a lease that has begun from one that is over.
TTL(c) == 0
\* Leases of several lengths, which show whether one is cut short.
Longer(c) == c

CallsOf(kinds) == {i \in DOMAIN clients : clients[i].body.kind \in kinds}
Answered == {i \in DOMAIN clients : clients[i].replies # <<>>}
Heard(i) == clients[i].replies[1]
Grants == {i \in Answered \ CallsOf({"list"}) : Heard(i).state = "held"}
Arrived == {clients[i].body.claim : i \in CallsOf({"acquire"})}
Leaving == {clients[i].body.claim : i \in CallsOf({"release"})}
Holders(t) == {name \in DOMAIN t.claims : t.claims[name].token # NoToken}

Acquiring(i, c, locks) == [call |-> i, kind |-> "acquire", claim |-> c, locks |-> locks, ttl |-> TTL(c)]
Renewing(i, c, token, source) == [call |-> i, kind |-> "renew", claim |-> c, token |-> token, heardBy |-> source]
Releasing(i, claims) == {[call |-> i, kind |-> "release", claim |-> c] : c \in claims \ Leaving}

Further(i, kind) ==
    CASE kind = "again"    -> {Acquiring(i, c, Wants(c)) : c \in Arrived}
      [] kind = "alter"    -> {Acquiring(i, c, <<"c">>) : c \in Arrived}
      [] kind = "renew"    -> {Renewing(i, clients[g].body.claim, Heard(g).token, g) : g \in Grants \cap CallsOf({"acquire"})}
      [] kind = "forge"    -> {Renewing(i, c, 99, 0) : c \in Arrived}
      [] kind = "release"  -> Releasing(i, UNION {Holders(table[n]) : n \in Nodes})
      [] kind = "withdraw" -> Releasing(i, Arrived)
      [] kind = "watch"    -> {[call |-> i, kind |-> "watch", claim |-> c] : c \in Arrived}
      [] kind = "list"     -> {[call |-> i, kind |-> "list", lock |-> "a"]}

Requests(i) ==
    LET next == Cardinality(Arrived) + 1
    IN  (IF next <= Clients THEN {Acquiring(i, next, Wants(next))} ELSE {}) \cup UNION {Further(i, kind) : kind \in Kinds}

\* What a backup may hold: a holder, and batches of another cluster that are numbered beyond any of this one's.
RestoredTable == [claims |-> 0 :> [locks |-> {"a"}, ttl |-> 0, token |-> 5, stamp |-> 7], queues |-> "a" :> <<0>>, token |-> 6, stamp |-> 7]
RestoredBatches == [n \in Nodes |-> [cluster |-> Cluster + 1, node |-> n, generation |-> 9, incarnation |-> 9, counter |-> 9]]
-----------------------------------------------------------------------------
\* It lags behind a step that accepts a command, until that has Settled.
History ==
    Moments([line |-> IF Has(FirstTable, 0) THEN <<[claim |-> 0, locks |-> {"a"}, lease |-> FirstTable.stamp, calls |-> {}]>> ELSE <<>>,
             leases |-> FirstTable.stamp, index |-> 0, call |-> 0, hears |-> ""],
            order_decided, MaxClaims)

\* Each replica's table is the one after some part of the decided order.
NoOverlap ==
    \A n \in Nodes, lock \in {"a", "b", "c"} : Cardinality({name \in Holders(table[n]) : lock \in table[n].claims[name].locks}) <= 1

\* No claim overtakes another, none waits without cause, and none ends but by its release or its last lease's expiry.
FirstComeFirstServed ==
    Settled =>
    LET history == History IN
    \A n \in Nodes :
        LET line == (CHOOSE m \in Elements(history) : m.index = applied[n] /\ m.call = 0).line IN
        /\ DOMAIN table[n].claims = {c.claim : c \in Elements(line)}
        /\ \A c \in Elements(line) : Standing(table[n], c.claim).state = StateIn(line, c.claim) /\ table[n].claims[c.claim].stamp = c.lease
        /\ DOMAIN table[n].queues = UNION {c.locks : c \in Elements(line)}

\* A list reflects every change that was answered before it began. A watch may be stale.
\* A request that took effect within a snapshot may be told only that.
RepliesFollowOrder ==
    Settled =>
    LET history == History IN
    \A i \in Answered : Len(clients[i].replies) = 1 /\ \E k \in DOMAIN history :
        LET request == clients[i].body IN
        CASE request.kind = "list" ->
                /\ [p \in DOMAIN Heard(i) |-> Heard(i)[p].claim] = ClaimsOn(history[k].line, request.lock)
                /\ \A later \in k + 1..Len(history) : history[later].call \notin clients[i].after
          [] request.kind = "watch" -> Heard(i).state = StateIn(history[k].line, request.claim)
          [] OTHER -> history[k].call = i /\ Heard(i).state \in {history[k].hears} \cup IF order_checkpoints = {} THEN {} ELSE {"lost"}

\* A snapshot holds just what the index that it was offered under says.
AppliedIsTheCursor == Settled => \A n \in Nodes : order_stream[n].open => applied[n] = order_stream[n].cursor

ReplicasAgree == \A a, b \in Nodes : applied[a] = applied[b] => table[a] = table[b] /\ latest[a] = latest[b]

\* As clients see it: a token has one owner, and whoever is granted a lock later has a higher one.
TokensFence ==
    \A i, j \in Grants :
        /\ Heard(i).token > FirstTable.token
        /\ Heard(i).token = Heard(j).token => clients[i].body.claim = clients[j].body.claim
        /\ {i, j} \subseteq CallsOf({"acquire"}) /\ i \in clients[j].after /\ Elements(clients[i].body.locks) \cap Elements(clients[j].body.locks) # {}
              => Heard(i).token <= Heard(j).token

Applies(n) == applied'[n] > applied[n]

\* Along the decided order, a holder keeps its token, and a new one is above all that came before.
TokensRise ==
    [][\A n \in Nodes : Applies(n) =>
        LET old == table[n]
            new == table'[n]
        IN  /\ new.token >= old.token
            /\ \A name \in Holders(new) :
                \/ name \in Holders(old) /\ new.claims[name].token = old.claims[name].token
                \/ /\ new.claims[name].token \in old.token + 1..new.token
                   /\ \A other \in Holders(new) \ {name} : new.claims[other].token # new.claims[name].token]_vars

\* A node proposes an expiry only after more than ttl ticks, all since it applied that lease or started.
LeasesLast ==
    [][\A n \in Nodes :
        /\ \A name \in DOMAIN left'[n] :
            IF name \in DOMAIN left[n] /\ table'[n].claims[name].stamp = table[n].claims[name].stamp
            THEN left'[n][name] >= left[n][name] - 1
            ELSE left'[n][name] > table'[n].claims[name].ttl
        /\ \A l \in batch'[n].overdue \ batch[n].overdue : left[n][l.claim] = 0 /\ l.stamp = table[n].claims[l.claim].stamp]_vars
-----------------------------------------------------------------------------
Symmetry == Permutations(Nodes)

\* For _POSSIBLE: the bounds must leave room for these.
HandedOver == \E n \in Nodes : \E name \in Holders(table'[n]) : Applies(n) /\ IsWaiting(table[n], name)
LastIsServed == \E n \in Nodes : Clients \in Holders(table[n])
TurnedAway == \E i \in Answered \cap CallsOf({"acquire"}) : Heard(i).state = "full"
ReplyIsLost == \E i \in Answered \ CallsOf({"list"}) : Heard(i).state = "lost"
ReplacementGrants == \E i \in Grants : clients[i].id # 0 /\ generation[clients[i].node] > 0
AllInLine == \E n \in Nodes : Cardinality(DOMAIN table[n].claims) = Clients

Decided == Elements(order_decided)

BoundedProvider(n, e) ==
    CASE e.event = "Accept" /\ e.index > Len(order_decided) /\ e.cmd \in Decided ->
            Len(order_decided) - Cardinality(Decided) < MaxDuplicates
      [] e.event = "Close" -> MayClose
      [] OTHER -> TRUE

IsTick(n) == left'[n] # left[n] /\ pc[n] = "serve" /\ ~Applies(n)
ClocksRun == \A n \in Nodes \ Expiring : ~IsTick(n)
-----------------------------------------------------------------------------
(* Liveness. No state is cut off, so the bounds cannot make it vacuous.     *)

\* Of the runtime: it takes the arms of an either in turn, and timers keep firing.
InTurn ==
    \A n \in Nodes :
        /\ SF_vars(keeper(n) /\ counter'[n] # counter[n])
        /\ SF_vars(keeper(n) /\ listing[n] = <<>> /\ listing'[n] # <<>>)
        /\ SF_vars(keeper(n) /\ order[n] = <<>> /\ \E sent \in Elements(order'[n]) : sent.event.event = "Propose")
        /\ n \in Expiring => SF_vars(keeper(n) /\ IsTick(n))

\* Of clients: each makes its claim, and releases it once it holds.
ClientsGoOn == InTurn /\ \A n \in Nodes : SF_vars(keeper(n) /\ Len(clients') > Len(clients))

\* With only "release" among Kinds, no client leaves before it has held its locks.
EveryoneIsServed == <>[](Leaving = 1..Clients /\ \A n \in Nodes : table[n].claims = <<>> /\ table[n].token = Clients)

\* Unless its node crashes, which sets its id to 0.
EventuallyAnswered == <>[](\A i \in DOMAIN clients : i \in Answered \/ clients[i].id = 0)

\* The requests run out, so in the end every client is as good as dead.
DeadClaimsExpire == <>[](\A n \in Nodes : table[n].claims = <<>>)
=============================================================================
