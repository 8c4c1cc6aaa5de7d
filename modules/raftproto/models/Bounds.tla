------------------------------- MODULE Bounds -------------------------------
(* How far a model goes while faults last. Nothing is cut off afterwards.   *)
EXTENDS Safety, TLC

CONSTANTS MaxTerm,        \* no server stands for a later one
          MaxInFlight,    \* messages in the whole network
          MaxBarriers,    \* begun by the running servers
          MaxConsumers,   \* streams open at one time
          ConsumerRoles,  \* of the servers that take events
          MaxProbing,     \* servers that look for pre-votes at one time
          MayClose        \* whether a stream may close while its node runs

\* Checkpoints that differ, of a model that has Blobs.
MaxCheckpoints == 2

\* For _POSSIBLE: the bounds must leave room for what a model is about.
AllDecided == Len(consumer_decided) = Cardinality(Commands) /\ \E n \in Nodes : commit[n] > 0
LastTermCommits == \E n \in Nodes : commit[n] >= base[n].slot /\ Slot(n, commit[n]).term = MaxTerm
Restored == \E n \in Nodes : \E i \in DOMAIN consumer[n] : consumer[n][i].event.event = "Restore"
SnapshotIsSent == \E n \in Nodes : offer[n].base.slot > Last(n)
SnapshotMeetsConflict ==
    \E n \in Nodes : offer[n] # NoOffer /\ offer[n].base.slot <= Last(n) /\ Slot(n, offer[n].base.slot).term # offer[n].base.term
ConflictOutlastsSnapshot == SnapshotMeetsConflict /\ \E n \in Nodes : offer[n] # NoOffer /\ role[n] = "follower" /\ offer[n].base.slot < Last(n)
ReplacementLeads == \E n \in Leaders : generation[n] > 0

Symmetry == Permutations(Nodes)

RECURSIVE Total(_, _)
Total(count, nodes) == IF nodes = {} THEN 0 ELSE LET n == CHOOSE n \in nodes : TRUE IN count[n] + Total(count, nodes \ {n})

Waiting(inbox) == Total([sender \in DOMAIN inbox |-> Len(inbox[sender])], DOMAIN inbox)
InFlight == Total([n \in Nodes |-> Waiting(network[n])], Nodes)

Bounded == faulty =>
    /\ \A n \in Nodes : role[n] = "probing" => term[n] < MaxTerm
    /\ Cardinality({n \in Nodes : role[n] = "probing"}) <= MaxProbing
    /\ InFlight <= MaxInFlight

\* Raft only copies and measures commands, so proposing one twice is like proposing two, and their order is immaterial.
BoundedConsumers(n, e) ==
    CASE role[n] \notin ConsumerRoles -> FALSE
      [] e.event = "Propose" -> e.cmd \notin consumer_proposed /\ e.cmd = CHOOSE c \in Commands : c \notin consumer_proposed
      [] e.event = "Barrier" -> Total(barriers, Nodes) < MaxBarriers
      [] e.event = "Resume"  -> Cardinality({m \in Nodes : consumer_stream[m].open}) < MaxConsumers
      [] e.event = "Checkpoint" -> e.index > 0 /\ Cardinality(consumer_checkpoints \cup {<<e.index, e.blob>>}) <= MaxCheckpoints
      [] e.event = "Close"   -> MayClose
      [] OTHER -> TRUE

\* The first leader takes two commands and is heard by no one, and then the second takes one.
Stranded ==
    LET Early(n) == \E i \in DOMAIN log[n] : log[n][i].term = 1 IN
    /\ Cardinality({n \in Nodes : Early(n)}) <= 1
    /\ \A n \in Nodes : term[n] > 1 => Cardinality(consumer_proposed) >= 2
    /\ \A n \in Nodes : Early(n) => Last(n) <= 3

\* The second election waits until a server has been offered a snapshot that it needs.
Handover ==
    (\E n \in Nodes : role[n] = "probing" /\ term[n] > 0) /\ (\A n \in Nodes : term[n] < 2) => SnapshotIsSent

\* A real consumer repeats commands that no model can list, so whole.cfg bounds the logs instead.
InsistentConsumers(n, e) ==
    IF e.event = "Propose" THEN \A m \in Nodes : Slot(m, Last(m)).index < 2 ELSE BoundedConsumers(n, e)
=============================================================================
