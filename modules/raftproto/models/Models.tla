------------------------------- MODULE Models -------------------------------
(* What the models of raft check, and how far they go. System is Raft on    *)
(* crashing nodes, against any consumer of TotalOrder, which it must keep.  *)
EXTENDS System, TLC

CONSTANTS MaxTerm,        \* no server stands for a later one
          MaxInFlight,    \* messages in the whole network
          MaxBarriers,    \* begun by the running servers
          MaxConsumers,   \* streams open at one time
          MaxProbing,     \* servers that look for pre-votes at one time
          MayClose        \* whether a stream may close while its node runs

Leaders == {n \in Nodes : role[n] = "leader"}
Committed(n) == SubSeq(log[n], 1, commit[n])
IsPrefix(a, b) == Len(a) <= Len(b) /\ a = SubSeq(b, 1, Len(a))
Covers(a, b) == UpToDate([lastTerm |-> TermAt(log[a], Len(log[a])), lastSlot |-> Len(log[a])], log[b])

ElectionSafety == \A a, b \in Leaders : term[a] = term[b] => a = b

LeaderAppendOnly ==
    [][\A n \in Nodes : role[n] = "leader" /\ role'[n] = "leader" => IsPrefix(log[n], log'[n])]_vars

LogMatching ==
    \A a, b \in Nodes : \A slot \in 1..Min(Len(log[a]), Len(log[b])) :
        log[a][slot].term = log[b][slot].term => SubSeq(log[a], 1, slot) = SubSeq(log[b], 1, slot)

\* Also of any server whose log could win an election, so that a fault shows before the election that exploits it.
LeaderCompleteness ==
    \A n, heir \in Nodes :
        \/ role[heir] = "leader" /\ term[heir] >= term[n]
        \/ IsQuorum({voter \in Nodes : Covers(heir, voter)})
        => IsPrefix(Committed(n), log[heir])

StateMachineSafety == \A a, b \in Nodes : commit[a] <= commit[b] => IsPrefix(Committed(a), Committed(b))
-----------------------------------------------------------------------------
Symmetry == Permutations(Nodes)

RECURSIVE Total(_, _)
Total(count, nodes) == IF nodes = {} THEN 0 ELSE LET n == CHOOSE n \in nodes : TRUE IN count[n] + Total(count, nodes \ {n})

Waiting(inbox) == Total([sender \in DOMAIN inbox |-> Len(inbox[sender])], DOMAIN inbox)
InFlight == Total([n \in Nodes |-> Waiting(network[n])], Nodes)

Bounded ==
    /\ \A n \in Nodes : role[n] = "probing" => term[n] < MaxTerm
    /\ Cardinality({n \in Nodes : role[n] = "probing"}) <= MaxProbing
    /\ InFlight <= MaxInFlight

\* Raft only copies and measures commands, so proposing one twice is like proposing two, and their order is immaterial.
BoundedConsumers(n, e) ==
    CASE e.event = "Propose" -> e.cmd \notin consumer_proposed /\ e.cmd = CHOOSE c \in Commands : c \notin consumer_proposed
      [] e.event = "Barrier" -> Total(barriers, Nodes) < MaxBarriers
      [] e.event = "Resume"  -> Cardinality({m \in Nodes : consumer_stream[m].open}) < MaxConsumers
      [] e.event = "Close"   -> MayClose
      [] OTHER -> TRUE
=============================================================================
