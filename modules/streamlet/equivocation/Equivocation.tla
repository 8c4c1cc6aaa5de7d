---------------------------- MODULE Equivocation ----------------------------
(* Streamlet's rules with nodes that lie, under Chain's notarisation and     *)
(* finality. Votes are signed, and name a block with all of its ancestors.   *)
(* This is a study of the protocol. It is not compiled, and the module       *)
(* streamlet, which signs nothing, does not withstand such a node.           *)
(*                                                                           *)
(* A liar needs no steps. It has signed every proposal and every vote that   *)
(* it could, and each honest node hears any of them at any time, or never.   *)
(* Every chain starts at the genesis block: no node takes a snapshot.        *)
EXTENDS Chain, TLC

CONSTANTS Liars, MaxEpoch, Leader(_)

Honest == Nodes \ Liars

\* For Leader. An honest leader does nothing that a liar cannot, so LiarAlways covers every order of leaders.
InRotation(epoch) == ((epoch - 1) % Cardinality(Nodes)) + 1
LiarAlways(epoch) == CHOOSE n \in Liars : TRUE

\* A liar may propose two blocks that differ in nothing but their commands.
Payloads(epoch) == IF Leader(epoch) \in Liars THEN {"a", "b"} ELSE {"a"}

Extended(chain, epoch, payload) == Append(chain, [epoch |-> epoch, payload |-> payload, final |-> FinalHeightWith(Genesis, chain, epoch)])

(* --algorithm Equivocation {
variables
    votes = [n \in Honest |-> {}],  \* the blocks that each has signed; a leader's own vote is its proposal
    notarised = {<<>>};             \* all that any node could come to hear of; a block is the chain that ends in it

define {
    Voters(block) == Liars \cup {n \in Honest : block \in votes[n]}
}

process (node \in Honest)
variables
    voted = 0,   \* the last epoch in which it did
    height = 0;  \* of the longest notarised chain that it has heard of
{
vote:
    while (TRUE) {
        \* Hearing of a chain sooner than it votes on it could only leave a node fewer choices.
        with (parent \in notarised, epoch \in Tip(Genesis, parent) + 1..MaxEpoch) {
            await epoch > voted /\ Len(parent) >= height;
            with (payload \in Payloads(epoch), block = Extended(parent, epoch, payload)) {
                await Leader(epoch) \in Voters(block) \cup {self};
                voted := epoch; height := Len(parent);
                votes[self] := votes[self] \cup {block};
                if (IsQuorum(Voters(block) \cup {self})) { notarised := notarised \cup {block} }
            }
        }
    }
}
} *)

Final(block) == SubSeq(block, 1, FinalHeight(Genesis, block))
Extends(long, short) == Len(long) >= Len(short) /\ SubSeq(long, 1, Len(short)) = short

Consistency == \A a, b \in notarised : Extends(Final(a), Final(b)) \/ Extends(Final(b), Final(a))

ThirdIsFinal(third) == third

\* For _POSSIBLE.
VotesSplit == \E m, n \in Honest : \E a \in votes[m], b \in votes[n] : a # b /\ Tip(Genesis, a) = Tip(Genesis, b)
FinalBesideFork == \E a, b \in notarised : Final(a) # <<>> /\ ~Extends(a, b) /\ ~Extends(b, a)

\* Who voted for a block matters only while it is not notarised, and may yet be.
Undecided(block) == block \notin notarised /\ IsQuorum(Voters(block) \cup {n \in Honest : voted[n] < Tip(Genesis, block)})
View == <<voted, height, notarised, [n \in Honest |-> {block \in votes[n] : Undecided(block)}]>>

Symmetry == Permutations(Honest)
=============================================================================
