------------------------------ MODULE Streamlet ------------------------------
(* Streamlet (Chan and Shi, 2020) as a provider of TotalOrder, for nodes that *)
(* fail only by crashing. Such a leader proposes one block in an epoch, so    *)
(* the epoch names the block, and a node's word proves a notarisation.        *)
(*                                                                            *)
(* A node keeps one longest notarised chain. Votes go to the leader, whose    *)
(* next message tells the outcome. No clock starts an epoch: one ends when    *)
(* its block is notarised or its leader fails, so an idle cluster stays in it.*)
EXTENDS Chain

CONSTANTS Batch,       \* commands in a block, and blocks in a message
          BatchBytes,  \* either is full once its commands reach this size
          Window       \* commands that wait at a node for a block

ASSUME Batch >= 1 /\ BatchBytes >= 1 /\ Window >= 1

Closed == -1
Min(a, b) == IF a < b THEN a ELSE b
Max(a, b) == IF a > b THEN a ELSE b

(* A node leads this many epochs in a row, so that one which is down does not *)
(* break every run of three. It is no setting, since all nodes must agree.    *)
Tenure == 1000
Turn(epoch) == (epoch - 1) \div Tenure
Leader(epoch) == (Turn(epoch) % Cardinality(Nodes)) + 1
NextTurn(epoch) == (Turn(epoch) + 1) * Tenure + 1

(* The commands of a chain are in a log of their own, under the contract's    *)
(* indices. A block records how many there are up to its end, and their size. *)
(*                                                                            *)
(* Both logs start after the base. A snapshot stands for the commands up to   *)
(* base.checkpoint, which is the base's last or one in a later block.         *)
Origin == [height |-> 0, epoch |-> 0, final |-> 0, index |-> 0, bytes |-> 0, checkpoint |-> 0]
NoSnapshot == [base |-> Origin, blob |-> <<>>]
NoOffer == [from |-> 0, snapshot |-> NoSnapshot, blocks |-> <<>>, commands |-> <<>>]

\* A base from a peer is final before the blocks that show it have come.
KnownFinal(base, chain) == Max(base.height, FinalHeight(base, chain))
FinalIndex(base, chain) == At(base, chain, KnownFinal(base, chain)).index

\* The last height in low..high whose block ends at or before an index, as the one at low does.
RECURSIVE LastWithin(_, _, _, _, _)
LastWithin(base, chain, index, low, high) ==
    LET middle == (low + high + 1) \div 2 IN
    IF low = high THEN low
    ELSE IF At(base, chain, middle).index <= index THEN LastWithin(base, chain, index, middle, high)
    ELSE LastWithin(base, chain, index, low, middle - 1)

BaseFor(base, chain, index) ==
    LET height == LastWithin(base, chain, index, base.height, KnownFinal(base, chain))
        block == At(base, chain, height)
    IN  [height |-> height, epoch |-> block.epoch, final |-> block.final, index |-> block.index, bytes |-> block.bytes, checkpoint |-> index]

RECURSIVE Size(_, _)
Size(commands, count) == IF count = 0 THEN 0 ELSE Len(commands[count]) + Size(commands, count - 1)

NoProposal == [epoch |-> 0, commands |-> <<>>]

Block(base, chain, proposal) ==
    [epoch |-> proposal.epoch, final |-> FinalHeightWith(base, chain, proposal.epoch),
     index |-> Top(base, chain).index + Len(proposal.commands),
     bytes |-> Top(base, chain).bytes + Size(proposal.commands, Len(proposal.commands))]

RECURSIVE Fitting(_, _, _)
Fitting(commands, taken, room) ==
    IF taken = Min(Len(commands), Batch) \/ room <= 0 THEN taken
    ELSE Fitting(commands, taken + 1, room - Len(commands[taken + 1]))

\* Blocks stay empty while finality lags. So few blocks of a fork hold commands, and it fits in a message.
Payload(base, chain, waiting) ==
    IF Height(base, chain) > FinalHeight(base, chain) + 1 THEN <<>> ELSE SubSeq(waiting, 1, Fitting(waiting, 0, BatchBytes))

\* Empty blocks follow the last command until it is final.
NeedsBlock(base, chain, waiting) == waiting # <<>> \/ FinalIndex(base, chain) < Top(base, chain).index

\* The last height of a message that starts after anchor, and holds at least the blocks up to height.
RECURSIVE BatchEnd(_, _, _, _)
BatchEnd(base, chain, anchor, height) ==
    IF \/ height >= Min(Height(base, chain), anchor + Batch)
       \/ At(base, chain, height).bytes - At(base, chain, anchor).bytes >= BatchBytes
    THEN height
    ELSE BatchEnd(base, chain, anchor, height + 1)

Holds(base, chain, height, epoch) == height >= base.height /\ height <= Height(base, chain) /\ At(base, chain, height).epoch = epoch

\* A barrier needs the word of so many nodes that the others are no quorum.
MeetsEveryQuorum(nodes) == ~IsQuorum(Nodes \ nodes)

(* --mpcal Streamlet {

\* Every message says which epoch its sender is in, and where its chain ends.
macro send(peer, body) {
    network[peer] := [from |-> self, epoch |-> epoch, height |-> Height(base, chain), tip |-> Tip(base, chain), body |-> body]
}

macro sendStatus(peer) {
    send(peer, [type |-> "status", final |-> KnownFinal(base, chain), proposal |-> IF leader = self THEN ballot ELSE NoProposal])
}

macro enter(later) {
    epoch := later; leader := Leader(epoch);
    ballot := NoProposal; votes := {};
    timeout := TRUE
}

macro notarise() {
    if (leader = self) { waiting := SubSeq(waiting, Len(ballot.commands) + 1, Len(waiting)) };
    chain := Append(chain, Block(base, chain, ballot));
    commands := commands \o ballot.commands;
    offer := NoOffer;
    enter(epoch + 1)
}

\* The contract lets a proposal be lost.
macro admit(command) {
    if (Len(waiting) < Window) { waiting := Append(waiting, command) }
}

\* Unlike a status, any node answers this, so that catching up outlasts a leader.
macro fetchFrom(peer) {
    send(peer, [type |-> "fetch", final |-> KnownFinal(base, chain)])
}

\* A chain's last final block has no notarised rival, so any chain that is as long holds it.
\* If the blocks that follow it are cut, the snapshot goes in their place, with enough blocks to outgrow the peer's chain.
macro sendBlocks(m) {
    with (shared = IF Holds(base, chain, m.height, m.tip) THEN m.height ELSE m.body.final,
          cut = shared < base.height, anchor = Max(shared, base.height),
          least = Min(Height(base, chain), Max(m.height, anchor) + 1),
          last = IF cut THEN least ELSE BatchEnd(base, chain, anchor, least)) {
        send(m.from, [type |-> "blocks", proposal |-> IF leader = self THEN ballot ELSE NoProposal,
                      anchor |-> anchor, anchorEpoch |-> At(base, chain, anchor).epoch,
                      blocks |-> SubSeq(chain, anchor - base.height + 1, last - base.height),
                      commands |-> SubSeq(commands, At(base, chain, anchor).index - base.index + 1, At(base, chain, last).index - base.index),
                      snapshot |-> IF cut THEN [base |-> base, blob |-> snapshots[self]] ELSE NoSnapshot]);
        lending := lending \/ cut \/ m.body.type = "fetch"
    }
}

\* The block that this node voted for no longer extends its chain, and it may not vote for another.
macro chainReplaced() {
    offer := NoOffer;
    if (ballot # NoProposal) { enter(epoch + 1) }
}

\* A chain never gets shorter, which is what keeps a node from voting against a final block.
macro onBlocks(m, news) {
    with (last = news.anchor + Len(news.blocks)) {
        if (last >= Height(base, chain) /\ ~Holds(base, chain, last, news.blocks[Len(news.blocks)].epoch)) {
            if (Holds(base, chain, news.anchor, news.anchorEpoch)) {
                commands := SubSeq(commands, 1, At(base, chain, news.anchor).index - base.index) \o news.commands;
                chain := SubSeq(chain, 1, news.anchor - base.height) \o news.blocks;
                chainReplaced();
                if (last < m.height) { fetchFrom(m.from) }
            } else if (news.snapshot.base.height > base.height /\ offer.from \in {NoOffer.from, m.from}) {
                \* Each node has a snapshot of its own, so taking every new leader's might never finish one.
                offer := [from |-> m.from, snapshot |-> news.snapshot, blocks |-> news.blocks, commands |-> news.commands];
                abandon := TRUE
            }
        }
    }
}

\* The leader's chain wins a tie, so that its followers can vote.
macro onStatus(m) {
    if (/\ leader \in {self, m.from} \/ m.body.type = "fetch"
        /\ m.tip # Tip(base, chain)
        /\ Height(base, chain) > m.height \/ (Height(base, chain) = m.height /\ leader = self)) {
        sendBlocks(m)
    }
}

macro onProposal(m, proposal) {
    if (joined = generation /\ proposal.epoch = epoch /\ m.from = leader /\ m.tip = Tip(base, chain) /\ ballot \in {NoProposal, proposal}) {
        ballot := proposal;
        send(leader, [type |-> "vote"])
    }
}

(* A node that has lost its data has forgotten the epochs in which it voted,  *)
(* and how long a chain it voted to extend. A vote counts only beside that of *)
(* another node, which was in that epoch with a chain as long. So until it    *)
(* has heard from all the others and matched the longest of their chains, it  *)
(* only follows. Then it starts in an epoch later than any of theirs.         *)
macro onWelcome(m) {
    welcomed := welcomed \cup {self, m.from};
    floor := Max(floor, m.height)
}

macro rejoinOnceCaughtUp() {
    if (welcomed = Nodes /\ Height(base, chain) >= floor) {
        joined := generation; welcomed := {}; floor := 0;
        enter(epoch + 1)
    }
}

\* A node that cannot lead passes its turn, and spares the others a timeout.
macro passIfUnfit() {
    if (leader = self /\ (joined # generation \/ offer # NoOffer)) { enter(NextTurn(epoch)) }
}

macro onMessage(m) {
    if (ballot # NoProposal /\ m.tip = ballot.epoch) { notarise() };
    if (m.epoch > epoch) { enter(m.epoch) };
    if (m.from = leader /\ m.epoch = epoch) { timeout := TRUE };
    if (m.body.type = "status") {
        onStatus(m);
        onProposal(m, m.body.proposal)
    } else if (m.body.type = "fetch") {
        onStatus(m)
    } else if (m.body.type = "blocks") {
        onBlocks(m, m.body);
        onProposal(m, m.body.proposal)
    } else if (m.body.type = "command") {
        admit(m.body.cmd)
    } else if (joined # generation) {
        if (m.body.type = "welcome" /\ m.body.generation = generation) { onWelcome(m) }
    } else if (m.body.type = "vote" /\ m.epoch = epoch) {
        votes := votes \cup {m.from}
    } else if (m.body.type = "rejoin") {
        send(m.from, [type |-> "welcome", generation |-> m.body.generation])
    } else if (m.body.type = "ask") {
        send(m.from, [type |-> "answer", barrier |-> m.body.barrier])
    } else if (m.body.type = "answer" /\ witnesses # {} /\ m.body.barrier = barrier /\ m.height <= Height(base, chain)) {
        witnesses := witnesses \cup {m.from};
        target := Max(target, m.height)
    }
}

macro onEvent(e) {
    if (e.event = "Propose") {
        admit(e.cmd)
    } else if (e.event = "Barrier") {
        barrier := [epoch |-> epoch, count |-> barrier.count + 1];
        witnesses := {self}; target := Height(base, chain)
    } else if (e.event = "Checkpoint" /\ e.index > base.checkpoint) {
        if (saved = NoSnapshot) { patience := TRUE };
        saved := [base |-> BaseFor(base, chain, e.index), blob |-> e.blob]
    } else if (e.event = "Resume") {
        cursor := e.index
    } else if (e.event = "Close") {
        cursor := Closed; witnesses := {}; target := 0; saved := NoSnapshot
    }
}

archetype Replica(ref network[_], ref consumer[_], ref snapshots[_], ref generation,
                  ref timeout, ref heartbeat[_][_], ref askAgain[_][_], ref fetchAgain, ref abandon, ref patience,
                  ref epoch, ref base, ref chain, ref commands, ref joined)
variables
    leader = 0,           \* of this epoch
    ballot = NoProposal,  \* what this node voted for in this epoch; it extends the chain
    votes = {},           \* for a leader, who else did
    waiting = <<>>,       \* commands for the leader, which keeps them until their block is notarised
    cursor = Closed,      \* the last index that the consumer has
    saved = NoSnapshot,   \* the consumer's latest, until the chain is cut at it
    lending = FALSE,      \* whether a peer has been catching up from this node since the last cut
    offer = NoOffer,      \* a peer's snapshot and blocks to replace the chain as it is now; its bytes may be on their way
    welcomed = {},        \* for a node that lost its data, who has answered it
    floor = 0,            \* and the height of the longest of their chains
    (* A barrier writes nothing. A final block is in the chains of a quorum, and in every chain that is   *)
    (* as long. So all that is decided lies within the greatest height among nodes that meet each quorum. *)
    barrier = [epoch |-> 0, count |-> 0],  \* tells its answers from earlier ones, since no two lives share an epoch
    witnesses = {},       \* those nodes so far; empty if no barrier is pending
    target = 0;           \* that height
{
boot:
    \* It may have voted in the epoch that it crashed in.
    enter(epoch + 1);
    passIfUnfit();
serve:
    while (TRUE) {
        either {
            with (m = network[self]) { onMessage(m) }
        } or {
            await joined = generation;
            with (e = consumer[self]) { onEvent(e) }
        } or {
            await leader = self /\ ballot = NoProposal /\ NeedsBlock(base, chain, waiting);
            ballot := [epoch |-> epoch, commands |-> Payload(base, chain, waiting)];
            votes := {self};
            timeout := TRUE
        } or {
            \* A leader that is about to propose lets the proposal carry its news.
            await leader = self /\ (ballot # NoProposal \/ ~NeedsBlock(base, chain, waiting));
            with (peer \in Nodes \ {self}) {
                await heartbeat[peer][<<epoch, Tip(base, chain), ballot.epoch>>];
                sendStatus(peer)
            }
        } or {
            await leader # self;
            await heartbeat[leader][<<Turn(epoch)>>];
            sendStatus(leader)
        } or {
            await leader # self /\ waiting # <<>>;
            send(leader, [type |-> "command", cmd |-> Head(waiting)]);
            waiting := Tail(waiting)
        } or {
            await leader # self \/ ballot # NoProposal;
            await timeout;
            enter(NextTurn(epoch))
        } or {
            await cursor >= base.index /\ cursor < FinalIndex(base, chain);
            cursor := cursor + 1;
            consumer[self] := [event |-> "Accept", index |-> cursor, cmd |-> commands[cursor - base.index]]
        } or {
            await cursor # Closed /\ cursor < base.index;
            cursor := base.checkpoint;
            consumer[self] := [event |-> "Restore", index |-> base.checkpoint, blob |-> snapshots[self]]
        } or {
            await saved # NoSnapshot /\ offer = NoOffer;
            snapshots[self] := saved.blob;
            \* A peer needs time to fetch the last snapshot, and then the blocks after it.
            await ~lending \/ patience;
            chain := SubSeq(chain, saved.base.height - base.height + 1, Len(chain));
            commands := SubSeq(commands, saved.base.index - base.index + 1, Len(commands));
            base := saved.base;
            saved := NoSnapshot; lending := FALSE
        } or {
            await offer # NoOffer;
            snapshots[self] := offer.snapshot.blob;
            base := offer.snapshot.base; chain := offer.blocks; commands := offer.commands;
            saved := NoSnapshot;
            with (source = offer.from) { chainReplaced(); fetchFrom(source) }
        } or {
            \* The answer shows that the source lives, and which snapshot it has now.
            await offer # NoOffer /\ fetchAgain;
            fetchFrom(offer.from)
        } or {
            await offer # NoOffer /\ abandon;
            offer := NoOffer
        } or {
            await joined # generation;
            with (peer \in Nodes \ (welcomed \cup {self})) {
                await askAgain[peer][barrier];
                send(peer, [type |-> "rejoin", generation |-> generation])
            }
        } or {
            await witnesses # {} /\ ~MeetsEveryQuorum(witnesses);
            with (peer \in Nodes \ witnesses) {
                await askAgain[peer][barrier];
                send(peer, [type |-> "ask", barrier |-> barrier])
            }
        } or {
            await witnesses # {} /\ MeetsEveryQuorum(witnesses) /\ cursor >= At(base, chain, Max(target, base.height)).index;
            witnesses := {}; target := 0;
            consumer[self] := [event |-> "Reached"]
        };
        if (IsQuorum(votes)) { notarise() };
        rejoinOnceCaughtUp();
        passIfUnfit()
    }
}

variables
    network = [n \in Nodes |-> <<>>], consumer = [n \in Nodes |-> <<>>], snapshots = [n \in Nodes |-> <<>>],
    timeout = <<>>, heartbeat = <<>>, askAgain = <<>>, fetchAgain = <<>>, abandon = <<>>, patience = <<>>;

fair process (replica \in Nodes) ==
    instance Replica(ref network[_], ref consumer[_], ref snapshots[_], 0,
                     ref timeout, ref heartbeat[_][_], ref askAgain[_][_], ref fetchAgain, ref abandon, ref patience,
                     0, Origin, <<>>, <<>>, 0)
    mapping network[_] via FifoLink
    mapping consumer[_] via Port
    mapping snapshots[_] via DurableBlob
    mapping timeout via Timer
    mapping heartbeat[_][_] via Timer
    mapping askAgain[_][_] via Timer
    mapping fetchAgain via Timer
    mapping abandon via Timer
    mapping patience via Timer;
} *)
=============================================================================
