-------------------------------- MODULE Chain --------------------------------
(* What makes a block of Streamlet notarised, and what makes it final.       *)
(* A chain is the sequence of blocks after a base: the genesis block, or a   *)
(* final block whose ancestors are forgotten, and which has a child.         *)
EXTENDS Integers, Sequences, FiniteSets

CONSTANT Nodes

IsQuorum(nodes) == 3 * Cardinality(nodes) >= 2 * Cardinality(Nodes)

Genesis == [height |-> 0, epoch |-> 0, final |-> 0]

Height(base, chain) == base.height + Len(chain)
At(base, chain, height) == IF height = base.height THEN base ELSE chain[height - base.height]
Top(base, chain) == IF Len(chain) = 0 THEN base ELSE chain[Len(chain)]
Tip(base, chain) == Top(base, chain).epoch

\* Each block records how much of the chain is final once it is notarised, so that no step searches for that.
FinalHeight(base, chain) == Top(base, chain).final

\* Of three adjacent blocks of consecutive epochs, the middle one is final.
LastFinal(third) == third - 1

FinalHeightWith(base, chain, epoch) ==
    IF Len(chain) > 0 /\ Tip(base, chain) = epoch - 1 /\ At(base, chain, Height(base, chain) - 1).epoch = epoch - 2
    THEN LastFinal(Height(base, chain) + 1)
    ELSE FinalHeight(base, chain)
=============================================================================
