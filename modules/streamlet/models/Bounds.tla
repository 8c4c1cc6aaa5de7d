------------------------------- MODULE Bounds -------------------------------
(* How far a model goes while faults last. Nothing is cut off afterwards.   *)
EXTENDS Safety

CONSTANTS MaxEpoch,      \* the last in which a block is proposed
          MaxInFlight,   \* messages in the whole network
          MaxBarriers,   \* begun by the running nodes
          Proposers,     \* nodes whose consumers propose
          Readers,       \* nodes whose consumers begin barriers
          MayClose       \* whether a stream may close while its node runs

\* Checkpoints that differ, of a model that has Blobs, and nodes whose consumers only listen.
MaxCheckpoints == 1
Listeners == {}

\* For _POSSIBLE: the bounds must leave room for what a model is about.
AllDecided == Len(consumer_decided) = Cardinality(Commands)
Forked == \E a, b \in Nodes : HeightOf(a) = HeightOf(b) /\ TipOf(a) # TipOf(b)
ForkAbandoned == \E n \in Nodes : ~Holds(base'[n], chain'[n], HeightOf(n), TipOf(n))
BarrierWaits == \E n \in Nodes : consumer_stream[n].barrier > consumer_stream[n].cursor
Restored == \E n \in Nodes : \E i \in DOMAIN consumer[n] : consumer[n][i].event.event = "Restore"
CheckpointSplitsBlock == \E n \in Nodes : base[n].index < base[n].checkpoint
SnapshotIsInstalled == \E n \in Nodes : base'[n].height > HeightOf(n)
SnapshotMeetsFork == \E n \in Nodes : offer[n] # NoOffer /\ offer[n].snapshot.base.height <= HeightOf(n)
ReplacementVotes == \E n \in Nodes : generation[n] > 0 /\ ballot[n] # NoProposal /\ chain[n] # <<>>
ReplacementServes == \E n \in Nodes : generation[n] > 0 /\ consumer_stream[n].cursor > 0

RECURSIVE Total(_, _)
Total(count, nodes) == IF nodes = {} THEN 0 ELSE LET n == CHOOSE n \in nodes : TRUE IN count[n] + Total(count, nodes \ {n})

Unread(inbox) == Total([sender \in DOMAIN inbox |-> Len(inbox[sender])], DOMAIN inbox)
InFlight == Total([n \in Nodes |-> Unread(network[n])], Nodes)

\* A node enters the epoch after the last only once some node holds the last one's block.
Bounded == faulty =>
    /\ InFlight <= MaxInFlight
    /\ \A n \in Nodes : ballot[n].epoch <= MaxEpoch /\ epoch[n] <= MaxEpoch + 1
    /\ (\E n \in Nodes : epoch[n] > MaxEpoch) => \E n \in Nodes : TipOf(n) = MaxEpoch

\* Steers a model to a fork: the first leader notarises a block that no one else hears of.
FirstBlockIsLost ==
    \A n \in Nodes \ {1} : ~Holds(base[n], chain[n], 1, 1) /\ (epoch[n] > 1 => HeightOf(1) > 0)

\* Streamlet only copies and measures commands, so proposing one twice is like proposing two, and their order is immaterial.
BoundedConsumers(n, e) ==
    CASE e.event = "Propose" -> n \in Proposers /\ e.cmd \notin consumer_proposed /\ e.cmd = CHOOSE c \in Commands : c \notin consumer_proposed
      [] e.event = "Barrier" -> n \in Readers /\ Total([m \in Nodes |-> barrier[m].count], Nodes) < MaxBarriers
      [] e.event = "Resume"  -> n \in Proposers \cup Readers \cup Listeners
      [] e.event = "Checkpoint" -> Cardinality(consumer_checkpoints \cup {<<e.index, e.blob>>}) <= MaxCheckpoints
      [] e.event = "Close"   -> MayClose
      [] OTHER -> TRUE
=============================================================================
