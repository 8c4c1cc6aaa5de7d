------------------------------- MODULE Safety -------------------------------
(* The five guarantees of the Raft paper. System is Raft on crashing nodes, *)
(* against any consumer of TotalOrder, and adds that the contract is kept.  *)
EXTENDS System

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
=============================================================================
