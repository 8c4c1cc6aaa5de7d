------------------------------- MODULE Bounds -------------------------------
(* How far a model goes. These hold back steps and events, and cut off none. *)
EXTENDS System

CONSTANTS MaxUpdates,   \* by all nodes together
          MaxTraffic,   \* messages in the whole network, and asks that are being held
          IdleAsks,     \* whether a node asks a peer that has no news for it
          MayClose      \* whether a stream may close while its node runs

Symmetry == Permutations(Nodes)

RECURSIVE Total(_, _)
Total(count, nodes) == IF nodes = {} THEN 0 ELSE LET n == CHOOSE n \in nodes : TRUE IN count[n] + Total(count, nodes \ {n})

UpdatesMade == Total([n \in Nodes |-> Len(consumer_history[n])], Nodes)

BoundedConsumers(n, e) == IF e.event = "Close" THEN MayClose ELSE UpdatesMade < MaxUpdates

Queue(from, to) == IF from \in DOMAIN network[to] THEN network[to][from] ELSE <<>>
Waiting(inbox) == Total([sender \in DOMAIN inbox |-> Len(inbox[sender])], DOMAIN inbox)
Traffic == Total([n \in Nodes |-> Waiting(network[n]) + Cardinality(DOMAIN asks[n])], Nodes)

Sends(n, peer) == Len(Queue(n, peer)') > Len(Queue(n, peer))
Asks(n, peer) == Sends(n, peer) /\ asks'[n] = asks[n]

BoundedTraffic ==
    /\ Traffic' <= MaxTraffic
    /\ IdleAsks \/ \A n, peer \in Nodes : Asks(n, peer) => joined[n] # generation[n] \/ ~Covers(clock[n], clock[peer])

\* For _POSSIBLE: the bounds must leave room for what a model is about.
AllMerged == UpdatesMade = MaxUpdates /\ \A n, m \in Nodes : clock[n][m] = Len(consumer_history[m])
CopyInPages == \E n, peer \in Nodes : incoming[n][peer].pairs # <<>>
ReplacementUpdates == \E n \in Nodes : generation[n] > 0 /\ joined[n] > 0 /\ clock[n][n] > 0 /\ clock'[n][n] > clock[n][n]

(* MergedView promises that what was reported is never lost, which nothing  *)
(* can keep for an update whose only copy was on a disk that is gone. So    *)
(* such a node rejoins, with the invariants checked, and then stays silent. *)
(* Without those updates, its state is that of one which never made them.   *)
LostForGood(n) == \E m \in Nodes : \A holder \in Nodes : clock[holder][m] < consumer_reported[n][m]
ReportsOnlyWhatSurvived == BoundedTraffic /\ \A n \in Nodes : generation[n] > 0 /\ LostForGood(n) => consumer'[n] = consumer[n]
RejoinsAfterALoss == \E n \in Nodes : joined[n] > 0 /\ LostForGood(n)

\* Only one node has a consumer, so what the others learn from each other is at second hand.
OneWriter(n, e) == BoundedConsumers(n, e) /\ \A other \in Nodes \ {n} : consumer_history[other] = <<>>
=============================================================================
