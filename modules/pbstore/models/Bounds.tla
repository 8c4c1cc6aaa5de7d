------------------------------- MODULE Bounds -------------------------------
(* How far a model goes while faults last. Nothing is cut off afterwards.   *)
EXTENDS Safety

CONSTANTS MaxInFlight,    \* messages in the whole network
          MaxRestarts,    \* of all the crashes; after any other the node stays down
          MaxBarriers,    \* begun by the running servers
          MaxConsumers,   \* streams open at one time
          ConsumerRoles,  \* of the servers that take events
          MayClose        \* whether a stream may close while its node runs

\* The least index at which a consumer offers a checkpoint.
FirstCheckpoint == 0

RECURSIVE Total(_, _)
Total(count, nodes) == IF nodes = {} THEN 0 ELSE LET n == CHOOSE n \in nodes : TRUE IN count[n] + Total(count, nodes \ {n})

Down == {n \in Nodes : pc[n] = "boot" /\ deaths[n] # <<>>}
Up == Nodes \ Down
Restarts == Total([n \in Nodes |-> Len(deaths[n])], Nodes) - Cardinality(Down)

Waiting(inbox) == Total([sender \in DOMAIN inbox |-> Len(inbox[sender])], DOMAIN inbox)
InFlight == Total([n \in Nodes |-> Waiting(network[n])], Nodes)

Bounded == faulty => InFlight <= MaxInFlight /\ Restarts <= MaxRestarts

\* Commands are only copied and measured, so proposing one twice is like proposing two, and their order is immaterial.
BoundedConsumers(n, e) ==
    CASE role[n] \notin ConsumerRoles -> FALSE
      [] e.event = "Propose" -> e.cmd \notin consumer_proposed /\ e.cmd = CHOOSE c \in Commands : c \notin consumer_proposed
      [] e.event = "Barrier" -> Total(barriers, Nodes) < MaxBarriers
      [] e.event = "Resume"  -> Cardinality({m \in Nodes : consumer_stream[m].open}) < MaxConsumers
      [] e.event = "Checkpoint" -> e.index >= FirstCheckpoint
      [] e.event = "Close"   -> MayClose
      [] OTHER -> TRUE

\* A constraint: the third server crashes, and the first crashes for good once the third has heard of its snapshot.
LeaderDiesMidSnapshot ==
    /\ deaths[2] = <<>> /\ Len(deaths[3]) <= 1
    /\ consumer_proposed # {} => deaths[3] # <<>> /\ role[2] # "joining"
    /\ deaths[1] # <<>> => 1 \in Down /\ (offer[3] # NoOffer \/ base[3] # Origin)

\* For _POSSIBLE: the bounds must leave room for what a model is about.
AllDecided == Len(consumer_decided) = Cardinality(Commands)
SuccessorServes == AllDecided /\ \E n \in In({"leader"}) : n # Head(FirstLine).node
ThirdLeads == FirstLine[3].node \in In({"leader"})
LastSurvivorServes == SuccessorServes /\ Cardinality(Up) = 1
Rejoined == \E n \in In({"backup"}) : life[n] > 0 /\ commit[n] > 0
LedAfterTotalCrash == In({"leader"}) # {} /\ \A n \in Nodes : life[n] > 0
ServesAfterTotalCrash == AllDecided /\ LedAfterTotalCrash
SnapshotIsSent == \E n \in Nodes : offer[n].base.index > Last(n)
SnapshotMeetsConflict ==
    \E n \in Nodes : offer[n].base.index \in base[n].index + 1..Last(n) /\ Entry(n, offer[n].base.index).rank # offer[n].base.rank
AheadOfTheLeader == \E p \in In({"leader"}), n \in Nodes : sent[p][n] < base[n].index /\ base[p] = Origin /\ n # p
Restored == \E n \in Nodes : \E i \in DOMAIN consumer[n] : consumer[n][i].event.event = "Restore"
ReplacementLeads == AllDecided /\ \E n \in In({"leader"}) : generation[n] > 0
FirstLeaderIsReplaced == AllDecided /\ \E n \in In({"backup"}) : n = Head(FirstLine).node /\ generation[n] > 0
=============================================================================
