------------------------------- MODULE Safety -------------------------------
(* The five guarantees of the Raft paper. System is Raft on crashing nodes, *)
(* against any consumer of TotalOrder, and adds that the contract is kept.  *)
EXTENDS System

Leaders == {n \in Nodes : role[n] = "leader"}
Last(n) == End(base[n], log[n])
Slot(n, slot) == At(base[n], log[n], slot)
Covers(a, b) == UpToDate(Reach(base[a], log[a]), Further(Reach(base[b], log[b]), floor[b]))

\* Two logs are the same up to a slot, as far as both still show. A base counts as its entry, less the command.
Mark(entry) == <<entry.term, entry.index, entry.bytes>>
Agree(a, b, last) ==
    LET first == Max(base[a].slot, base[b].slot) IN
    /\ last <= Min(Last(a), Last(b))
    /\ first <= last => Mark(Slot(a, first)) = Mark(Slot(b, first))
    /\ \A slot \in first + 1..last : Slot(a, slot) = Slot(b, slot)

ElectionSafety == \A a, b \in Leaders : term[a] = term[b] => a = b

LeaderAppendOnly ==
    [][\A n \in Nodes : role[n] = "leader" /\ role'[n] = "leader" =>
        /\ Last(n)' >= Last(n) /\ base'[n].slot <= commit[n]
        /\ \A slot \in base'[n].slot + 1..Last(n) : Slot(n, slot)' = Slot(n, slot)]_vars

LogMatching ==
    \A a, b \in Nodes : \A slot \in Max(base[a].slot, base[b].slot)..Min(Last(a), Last(b)) :
        Slot(a, slot).term = Slot(b, slot).term => Agree(a, b, slot)

\* Also of any server whose log could win an election, so that a fault shows before the election that exploits it.
Voters == {n \in Nodes : joined[n] = generation[n]}
LeaderCompleteness ==
    \A n, heir \in Nodes :
        \/ role[heir] = "leader" /\ term[heir] >= term[n]
        \/ IsQuorum({voter \in Voters : Covers(heir, voter)})
        => Agree(n, heir, commit[n])

StateMachineSafety == \A a, b \in Nodes : commit[a] <= commit[b] => Agree(a, b, commit[a])

\* Each entry follows from the one before it, which for the first is the base.
LogsFollowOn ==
    \A n \in Nodes : \A slot \in base[n].slot + 1..Last(n) :
        LET before == Slot(n, slot - 1)
            entry == Slot(n, slot)
        IN  entry.term >= before.term /\ entry.index = before.index + (IF entry.term = before.term THEN 1 ELSE 0)

\* A vote that a candidate counts is not free to be given again, even by a server that has forgotten it.
VotesAreKept ==
    \A n \in Nodes : role[n] = "candidate" =>
        \A voter \in votes[n] \cap Voters : term[voter] > term[n] \/ (term[voter] = term[n] /\ votedFor[voter] \in {n, voter})

\* A cut log hides nothing: what it was cut at is a checkpoint that some consumer offered.
BasesAreCheckpoints == \A n \in Nodes : base[n] # Origin => <<base[n].index, snapshots[n]>> \in consumer_checkpoints
=============================================================================
