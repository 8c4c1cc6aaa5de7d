-------------------------------- MODULE Chain --------------------------------
(* What makes a block of Streamlet notarised, and what makes it final.       *)
(* A chain is a sequence of blocks. The genesis block, of epoch 0, is at     *)
(* height 0 and is left out.                                                 *)
EXTENDS Integers, Sequences, FiniteSets

CONSTANT Nodes

IsQuorum(nodes) == 3 * Cardinality(nodes) >= 2 * Cardinality(Nodes)

EpochAt(chain, height) == IF height = 0 THEN 0 ELSE chain[height].epoch
Tip(chain) == EpochAt(chain, Len(chain))

\* Each block records how much of the chain is final once it is notarised, so that no step searches for that.
FinalHeight(chain) == IF Len(chain) = 0 THEN 0 ELSE chain[Len(chain)].final

\* Of three adjacent blocks of consecutive epochs, the middle one is final.
LastFinal(third) == third - 1

FinalHeightWith(chain, epoch) ==
    IF Len(chain) > 0 /\ Tip(chain) = epoch - 1 /\ EpochAt(chain, Len(chain) - 1) = epoch - 2
    THEN LastFinal(Len(chain) + 1)
    ELSE FinalHeight(chain)
=============================================================================
