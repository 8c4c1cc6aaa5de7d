------------------------------- MODULE Safety -------------------------------
(* System is PrimaryBackup on crashing nodes, against any consumer of       *)
(* TotalOrder, and adds that the contract is kept. These properties show a  *)
(* fault sooner, before the takeover that would lose a command by it.       *)
EXTENDS System

In(roles) == {n \in Nodes : role[n] \in roles}
Primaries == In({"leader", "successor"})
Committed(n) == SubSeq(log[n], 1, commit[n])
IsPrefix(a, b) == Len(a) <= Len(b) /\ a = SubSeq(b, 1, Len(a))

OnePrimary == Cardinality(Primaries) <= 1

\* So a backup may take over without asking anyone.
BackupsAreInSync == \A p \in Primaries, b \in In({"backup"}) : Holds(line[p], b, life[b]) /\ b \in members[p]

HeirsHaveAll ==
    \A heir \in Primaries \cup In({"backup"}) :
        /\ \A n \in Nodes : IsPrefix(Committed(n), log[heir])
        /\ IsPrefix(consumer_decided, [i \in DOMAIN log[heir] |-> log[heir][i].cmd])

CommitsAreSynced ==
    [][\A p \in Nodes : role'[p] = "leader" /\ commit'[p] > commit[p] =>
          \A n \in NodesOf(line'[p]) : IsPrefix(SubSeq(log'[p], 1, commit'[p]), log'[n])]_vars
=============================================================================
