------------------------------- MODULE Safety -------------------------------
(* What holds of the replicas themselves. The contract says the same of     *)
(* what they report. consumer_history lists each node's updates, and is     *)
(* behind until the contract has taken a step's events.                     *)
EXTENDS System

Convergence == \A a, b \in Nodes : clock[a] = clock[b] => cells[a] = cells[b]

Held(n) == {tag \in UNION {{m} \X DOMAIN consumer_history[m] : m \in Nodes} : tag[2] <= clock[n][tag[1]]}
Made(tag) == consumer_history[tag[1]][tag[2]]
Members == {key \in UNION {DOMAIN update : update \in Updates} : ~IsCounter(key)}
Doing(n, key, operation) == {tag \in Held(n) : key \in DOMAIN Made(tag).update /\ Made(tag).update[key] = operation}
Standing(n, key) == {add \in Doing(n, key, TRUE) : \A remove \in Doing(n, key, FALSE) : Made(remove).seen[add[1]] < add[2]}

AddWins == Settled => \A n \in Nodes, key \in Members : Standing(n, key) # {} => key \in DOMAIN cells[n]

\* Once every add of a member has been removed, nothing of it is stored.
NoTombstones == Settled => \A n \in Nodes, key \in Members : Standing(n, key) = {} => key \notin DOMAIN cells[n]

Rejoining(n) == joined[n] # generation[n]

\* A replacement's updates are counted once it has told its consumer which of them are left.
TagsAreNeverReused ==
    Settled => \A n \in Nodes : generation[n] = 0 \/ consumer_stream[n].open => clock[n][n] = Len(consumer_history[n])

\* No trace is left of an update whose tag its node is yet to use: in no replica, no half of a copy, and no message.
ClocksAt(n) ==
    {clock[n]} \cup {incoming[n][peer].clock : peer \in Nodes}
               \cup UNION {{network[n][peer][i].clock : i \in DOMAIN network[n][peer]} : peer \in DOMAIN network[n]}
UnusedTagsAreNowhere == \A n, other \in Nodes : Rejoining(n) \/ \A c \in ClocksAt(other) : c[n] <= clock[n][n]

MetadataIsBounded ==
    \A n \in Nodes :
        /\ \A key \in DOMAIN cells[n] : \A a, b \in cells[n][key] : a[1] = b[1] => a = b
        /\ \A m \in Nodes : Len(trails[n][m]) * Weight("") <= Backlog
=============================================================================
