------------------------------- MODULE Safety -------------------------------
(* System is Streamlet on crashing nodes, against any consumer of           *)
(* TotalOrder, and adds that the contract is kept.                          *)
EXTENDS System

\* A node's chain up to a height, with its commands.
Prefix(n, height) == <<SubSeq(chain[n], 1, height), SubSeq(commands[n], 1, IndexAt(chain[n], height))>>

\* An epoch names one notarised block, and so all of its ancestors.
OneBlockAnEpoch ==
    \A a, b \in Nodes : \A i \in DOMAIN chain[a], j \in DOMAIN chain[b] :
        chain[a][i].epoch = chain[b][j].epoch => Prefix(a, i) = Prefix(b, j)

EpochsRise == \A n \in Nodes : \A i \in DOMAIN chain[n] : EpochAt(chain[n], i - 1) < EpochAt(chain[n], i)

\* Of any two final chains, one extends the other.
Consistency ==
    \A a, b \in Nodes : LET height == Min(FinalHeight(chain[a]), FinalHeight(chain[b])) IN Prefix(a, height) = Prefix(b, height)

\* Stronger than Consistency, so that a fault shows epochs before the rival is final too.
\* It is of the last final block alone: an ancestor may have a notarised rival, on a fork that is too short to matter.
FinalHasNoRival ==
    \A a, b \in Nodes : LET height == FinalHeight(chain[a]) IN height <= Len(chain[b]) => Prefix(a, height) = Prefix(b, height)

\* So no quorum can vote for a rival later, and a barrier finds it.
FinalIsHeld == \A a \in Nodes : IsQuorum({b \in Nodes : Len(chain[b]) >= FinalHeight(chain[a])})

ChainsNeverShrink == [][\A n \in Nodes : Len(chain'[n]) >= Len(chain[n])]_vars
=============================================================================
