------------------------------- MODULE Claims -------------------------------
(* What a request does to the table of locks.                                *)
(*                                                                           *)
(* A claim asks for a set of locks, and joins all their queues in one step.  *)
(* It holds them once it is first in every one. Two claims are thus in the   *)
(* same order in each queue that they share, and cannot wait for each other. *)
(*                                                                           *)
(* Tokens and stamps come from counters in the table and never from a log    *)
(* index, so they go on rising in a cluster that is restored from a backup.  *)
EXTENDS Integers, Sequences, FiniteSets, TLC

\* Not a setting, since nodes that differed on it would come to different tables.
MaxClaims == 4096

NoToken == 0

FirstTable ==
    [claims |-> <<>>,   \* by name: [locks, ttl, token, stamp]
     queues |-> <<>>,   \* by lock: the names of its claims, oldest first, and never none
     token  |-> 0,      \* the last one granted
     stamp  |-> 0]      \* the last one given to a lease, which gets a new one each time it is renewed

Has(t, name) == name \in DOMAIN t.claims
IsWaiting(t, name) == Has(t, name) /\ t.claims[name].token = NoToken
QueueOf(t, lock) == IF lock \in DOMAIN t.queues THEN t.queues[lock] ELSE <<>>
IsFirst(t, name) == \A lock \in t.claims[name].locks : Head(t.queues[lock]) = name

RECURSIVE Granted(_, _)
Granted(t, candidates) ==
    IF candidates = {} THEN t
    ELSE LET name == CHOOSE c \in candidates : TRUE
         IN  Granted(IF IsWaiting(t, name) /\ IsFirst(t, name)
                     THEN [t EXCEPT !.token = @ + 1, !.claims[name].token = t.token + 1]
                     ELSE t,
                     candidates \ {name})

Renewed(t, name) == [t EXCEPT !.stamp = @ + 1, !.claims[name].stamp = t.stamp + 1]

Joined(t, name, locks, ttl) ==
    [t EXCEPT !.claims = (name :> [locks |-> locks, ttl |-> ttl, token |-> NoToken, stamp |-> 0]) @@ @,
              !.queues = [lock \in locks |-> Append(QueueOf(t, lock), name)] @@ @]

Without(t, names) ==
    IF names = {} THEN t
    ELSE LET freed   == UNION {t.claims[name].locks : name \in names}
             rest    == [lock \in freed |-> SelectSeq(t.queues[lock], LAMBDA name : name \notin names)]
             emptied == {lock \in freed : rest[lock] = <<>>}
             queues  == rest @@ t.queues
         IN  Granted([t EXCEPT !.claims = [name \in DOMAIN t.claims \ names |-> t.claims[name]],
                               !.queues = [lock \in DOMAIN queues \ emptied |-> queues[lock]]],
                     {Head(rest[lock]) : lock \in freed \ emptied})

\* A lease that was renewed after some node found it overdue has another stamp, and stays.
Expired(t, leases) == Without(t, {l.claim : l \in {m \in leases : Has(t, m.claim) /\ t.claims[m.claim].stamp = m.stamp}})

Reply(state) == [state |-> state, token |-> NoToken]

Standing(t, name) ==
    IF ~Has(t, name) THEN Reply("gone")
    ELSE IF IsWaiting(t, name) THEN Reply("waiting")
    ELSE [state |-> "held", token |-> t.claims[name].token]

Listing(t, lock) ==
    LET queue == QueueOf(t, lock) IN [i \in DOMAIN queue |-> [claim |-> queue[i], token |-> t.claims[queue[i]].token]]

Outcome(t, name) == [table |-> t, reply |-> Standing(t, name)]
Refusal(t, state) == [table |-> t, reply |-> Reply(state)]

\* Asking again keeps a claim's place, so a client may repeat a request at any node.
Acquire(t, name, locks, ttl) ==
    IF ~Has(t, name)
    THEN IF Cardinality(DOMAIN t.claims) >= MaxClaims THEN Refusal(t, "full")
         ELSE Outcome(Granted(Renewed(Joined(t, name, locks, ttl), name), {name}), name)
    ELSE IF t.claims[name].locks = locks /\ t.claims[name].ttl = ttl THEN Outcome(Renewed(t, name), name)
         ELSE Refusal(t, "conflict")

Renew(t, name, token) ==
    IF Standing(t, name) = [state |-> "held", token |-> token] THEN Outcome(Renewed(t, name), name) ELSE Refusal(t, "gone")

Execute(t, op) ==
    CASE op.kind = "acquire" -> Acquire(t, op.claim, {op.locks[i] : i \in DOMAIN op.locks}, op.ttl)
      [] op.kind = "renew"   -> Renew(t, op.claim, op.token)
      [] op.kind = "release" -> Outcome(Without(t, IF Has(t, op.claim) THEN {op.claim} ELSE {}), op.claim)

RECURSIVE ExecuteAll(_, _, _)
ExecuteAll(t, ops, replies) ==
    IF ops = <<>> THEN [table |-> t, replies |-> replies]
    ELSE LET done == Execute(t, Head(ops)) IN ExecuteAll(done.table, Tail(ops), Append(replies, done.reply))
=============================================================================
