------------------------------- MODULE Safety -------------------------------
(* System is PrimaryBackup on crashing nodes, against any consumer of       *)
(* TotalOrder, and adds that the contract is kept. These properties show a  *)
(* fault sooner, before the takeover that would lose a command by it.       *)
EXTENDS System

In(roles) == {n \in Nodes : role[n] \in roles}
Primaries == In({"leader", "successor"})
Last(n) == End(base[n], log[n])
Entry(n, index) == At(base[n], log[n], index)

\* Two logs are the same up to an index, as far as both still show. A base counts as its entry, less the command.
Agree(a, b, last) ==
    LET first == Max(base[a].index, base[b].index) IN
    /\ last <= Min(Last(a), Last(b))
    /\ first <= last => BaseAt(base[a], log[a], first) = BaseAt(base[b], log[b], first)
    /\ \A index \in first + 1..last : Entry(a, index) = Entry(b, index)

\* The disk that a place's node had in that life is gone.
Lost(place) == generation[place.node] > 0 /\ (born[place.node] = 0 \/ place.life < born[place.node])

OnePrimary == Cardinality(Primaries) <= 1

\* So a backup may take over without asking anyone.
BackupsAreInSync == \A p \in Primaries, b \in In({"backup"}) : Holds(line[p], b, life[b]) /\ b \in members[p]

HeirsHaveAll ==
    \A heir \in Primaries \cup In({"backup"}) :
        /\ \A n \in Nodes : Agree(n, heir, commit[n])
        /\ Len(consumer_decided) <= Last(heir)
        /\ \A index \in base[heir].index + 1..Len(consumer_decided) : Entry(heir, index).cmd = consumer_decided[index]

CommitsAreSynced ==
    [][\A p \in Nodes : role'[p] = "leader" /\ commit'[p] > commit[p] =>
          (\A i \in DOMAIN line[p] : Lost(line[p][i]) \/ Agree(p, line[p][i].node, commit[p]))']_vars

\* So one entry's rank tells whether two logs agree up to it.
LogsMatch ==
    \A a, b \in Nodes : \A index \in Max(base[a].index, base[b].index)..Min(Last(a), Last(b)) :
        Entry(a, index).rank = Entry(b, index).rank => Agree(a, b, index)

\* A stale entry that outlived the one before it could pass that test.
RanksRise == \A n \in Nodes : \A index \in base[n].index + 1..Last(n) : Entry(n, index - 1).rank <= Entry(n, index).rank

\* A cut log hides nothing: what it was cut at is a checkpoint that some consumer offered.
BasesAreCheckpoints == \A n \in Nodes : base[n] # Origin => <<base[n].index, snapshots[n]>> \in consumer_checkpoints

\* So the rest serve while a node fetches a snapshot. A successor may have cut more than its line holds.
NoCommitWaitsForASnapshot ==
    \A p \in In({"leader"}) : \A i \in DOMAIN line[p] : Lost(line[p][i]) \/ Last(line[p][i].node) >= base[p].index
=============================================================================
