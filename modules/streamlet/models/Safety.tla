------------------------------- MODULE Safety -------------------------------
(* System is Streamlet on crashing nodes, against any consumer of           *)
(* TotalOrder, and adds that the contract is kept.                          *)
EXTENDS System

HeightOf(n) == Height(base[n], chain[n])
TipOf(n) == Tip(base[n], chain[n])
FinalOf(n) == FinalHeight(base[n], chain[n])
BlockOf(n, height) == At(base[n], chain[n], height)
Rejoining(n) == joined[n] # generation[n]

\* Two chains and their commands are the same up to a height, as far as both still show. A base counts as its block.
Mark(block) == <<block.epoch, block.final, block.index, block.bytes>>
Stretch(n, first, last) ==
    <<Mark(BlockOf(n, first)), SubSeq(chain[n], first - base[n].height + 1, last - base[n].height),
      SubSeq(commands[n], BlockOf(n, first).index - base[n].index + 1, BlockOf(n, last).index - base[n].index)>>
Agree(a, b, height) ==
    LET first == Max(base[a].height, base[b].height) IN first <= height => Stretch(a, first, height) = Stretch(b, first, height)

\* An epoch names one notarised block, and so all of its ancestors.
OneBlockAnEpoch ==
    \A a, b \in Nodes : \A i \in base[a].height..HeightOf(a), j \in base[b].height..HeightOf(b) :
        BlockOf(a, i).epoch = BlockOf(b, j).epoch => i = j /\ Agree(a, b, i)

EpochsRise == \A n \in Nodes : \A i \in base[n].height + 1..HeightOf(n) : BlockOf(n, i - 1).epoch < BlockOf(n, i).epoch

\* Of any two final chains, one extends the other.
Consistency == \A a, b \in Nodes : Agree(a, b, Min(KnownFinal(base[a], chain[a]), KnownFinal(base[b], chain[b])))

\* Stronger than Consistency, so that a fault shows epochs before the rival is final too.
\* It is of the last final block alone: an ancestor may have a notarised rival, on a fork that is too short to matter.
FinalHasNoRival == \A a, b \in Nodes : FinalOf(a) <= HeightOf(b) => Agree(a, b, FinalOf(a))

\* So no quorum can vote for a rival later, and a barrier finds it. A node that is rejoining helps with neither.
FinalIsHeld == \A a \in Nodes : IsQuorum({b \in Nodes : Rejoining(b) \/ HeightOf(b) >= KnownFinal(base[a], chain[a])})

ChainsNeverShrink == [][\A n \in Nodes : HeightOf(n)' >= HeightOf(n) \/ generation'[n] # generation[n]]_vars

\* A cut hides nothing: a checkpoint that some consumer offered covers it. Nor does it leave anything behind.
CutsAreCovered ==
    \A n \in Nodes :
        /\ base[n] # Origin => <<base[n].checkpoint, snapshots[n]>> \in consumer_checkpoints
        /\ base[n].height > 0 => chain[n] # <<>>
        /\ base[n].index <= base[n].checkpoint
        /\ Len(commands[n]) = Top(base[n], chain[n]).index - base[n].index
=============================================================================
