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
IndexAt(chain, height) == IF height = 0 THEN 0 ELSE chain[height].index
BytesAt(chain, height) == IF height = 0 THEN 0 ELSE chain[height].bytes
FinalIndex(chain) == IndexAt(chain, FinalHeight(chain))

RECURSIVE Size(_, _)
Size(commands, count) == IF count = 0 THEN 0 ELSE Len(commands[count]) + Size(commands, count - 1)

NoProposal == [epoch |-> 0, commands |-> <<>>]

Block(chain, proposal) ==
    [epoch |-> proposal.epoch, final |-> FinalHeightWith(chain, proposal.epoch),
     index |-> IndexAt(chain, Len(chain)) + Len(proposal.commands),
     bytes |-> BytesAt(chain, Len(chain)) + Size(proposal.commands, Len(proposal.commands))]

RECURSIVE Fitting(_, _, _)
Fitting(commands, taken, room) ==
    IF taken = Min(Len(commands), Batch) \/ room <= 0 THEN taken
    ELSE Fitting(commands, taken + 1, room - Len(commands[taken + 1]))

\* Blocks stay empty while finality lags. So few blocks of a fork hold commands, and it fits in a message.
Payload(chain, waiting) ==
    IF Len(chain) > FinalHeight(chain) + 1 THEN <<>> ELSE SubSeq(waiting, 1, Fitting(waiting, 0, BatchBytes))

\* Empty blocks follow the last command until it is final.
NeedsBlock(chain, waiting) == waiting # <<>> \/ FinalIndex(chain) < IndexAt(chain, Len(chain))

\* The last height of a message that starts after anchor, and holds at least the blocks up to height.
RECURSIVE BatchEnd(_, _, _)
BatchEnd(chain, anchor, height) ==
    IF height >= Min(Len(chain), anchor + Batch) \/ BytesAt(chain, height) - BytesAt(chain, anchor) >= BatchBytes THEN height
    ELSE BatchEnd(chain, anchor, height + 1)

Holds(chain, height, epoch) == height <= Len(chain) /\ EpochAt(chain, height) = epoch

\* A barrier needs the word of so many nodes that the others are no quorum.
MeetsEveryQuorum(nodes) == ~IsQuorum(Nodes \ nodes)

(* --mpcal Streamlet {

\* Every message says which epoch its sender is in, and where its chain ends.
macro send(peer, body) {
    network[peer] := [from |-> self, epoch |-> epoch, height |-> Len(chain), tip |-> Tip(chain), body |-> body]
}

macro sendStatus(peer) {
    send(peer, [type |-> "status", final |-> FinalHeight(chain), proposal |-> IF leader = self THEN ballot ELSE NoProposal])
}

macro enter(later) {
    epoch := later; leader := Leader(epoch);
    ballot := NoProposal; votes := {};
    timeout := TRUE
}

macro notarise() {
    if (leader = self) { waiting := SubSeq(waiting, Len(ballot.commands) + 1, Len(waiting)) };
    chain := Append(chain, Block(chain, ballot));
    commands := commands \o ballot.commands;
    enter(epoch + 1)
}

\* The contract lets a proposal be lost.
macro admit(command) {
    if (Len(waiting) < Window) { waiting := Append(waiting, command) }
}

\* A chain's last final block has no notarised rival, so any chain that is as long holds it.
macro sendBlocks(m) {
    with (anchor = IF Holds(chain, m.height, m.tip) THEN m.height ELSE m.body.final,
          last = BatchEnd(chain, anchor, Min(Len(chain), m.height + 1))) {
        send(m.from, [type |-> "blocks", proposal |-> IF leader = self THEN ballot ELSE NoProposal,
                      anchor |-> anchor, anchorEpoch |-> EpochAt(chain, anchor), blocks |-> SubSeq(chain, anchor + 1, last),
                      commands |-> SubSeq(commands, IndexAt(chain, anchor) + 1, IndexAt(chain, last))])
    }
}

\* A chain never gets shorter, which is what keeps a node from voting against a final block.
macro onBlocks(m, news) {
    with (last = news.anchor + Len(news.blocks)) {
        if (last >= Len(chain) /\ Holds(chain, news.anchor, news.anchorEpoch) /\ ~Holds(chain, last, Tip(news.blocks))) {
            commands := SubSeq(commands, 1, IndexAt(chain, news.anchor)) \o news.commands;
            chain := SubSeq(chain, 1, news.anchor) \o news.blocks;
            \* The block that this node voted for no longer extends its chain, and it may not vote for another.
            if (ballot # NoProposal) { enter(epoch + 1) };
            if (last < m.height) { sendStatus(m.from) }
        }
    }
}

\* The leader's chain wins a tie, so that its followers can vote.
macro onStatus(m) {
    if (leader \in {self, m.from} /\ m.tip # Tip(chain) /\ (Len(chain) > m.height \/ (Len(chain) = m.height /\ leader = self))) {
        sendBlocks(m)
    }
}

macro onProposal(m, proposal) {
    if (proposal.epoch = epoch /\ m.from = leader /\ m.tip = Tip(chain) /\ ballot \in {NoProposal, proposal}) {
        ballot := proposal;
        send(leader, [type |-> "vote"])
    }
}

macro onMessage(m) {
    if (ballot # NoProposal /\ m.tip = ballot.epoch) { notarise() };
    if (m.epoch > epoch) { enter(m.epoch) };
    if (m.from = leader /\ m.epoch = epoch) { timeout := TRUE };
    if (m.body.type = "status") {
        onStatus(m);
        onProposal(m, m.body.proposal)
    } else if (m.body.type = "blocks") {
        onBlocks(m, m.body);
        onProposal(m, m.body.proposal)
    } else if (m.body.type = "vote" /\ m.epoch = epoch) {
        votes := votes \cup {m.from}
    } else if (m.body.type = "command") {
        admit(m.body.cmd)
    } else if (m.body.type = "ask") {
        send(m.from, [type |-> "answer", barrier |-> m.body.barrier])
    } else if (m.body.type = "answer" /\ witnesses # {} /\ m.body.barrier = barrier /\ m.height <= Len(chain)) {
        witnesses := witnesses \cup {m.from};
        target := Max(target, m.height)
    }
}

\* A Checkpoint only allows the chain to be cut, and this module keeps all of it.
macro onEvent(e) {
    if (e.event = "Propose") {
        admit(e.cmd)
    } else if (e.event = "Barrier") {
        barrier := [epoch |-> epoch, count |-> barrier.count + 1];
        witnesses := {self}; target := Len(chain)
    } else if (e.event = "Resume") {
        cursor := e.index
    } else if (e.event = "Close") {
        cursor := Closed; witnesses := {}; target := 0
    }
}

archetype Replica(ref network[_], ref consumer[_], ref timeout, ref heartbeat[_][_], ref askAgain[_][_],
                  ref epoch, ref chain, ref commands)
variables
    leader = 0,           \* of this epoch
    ballot = NoProposal,  \* what this node voted for in this epoch; it extends the chain
    votes = {},           \* for a leader, who else did
    waiting = <<>>,       \* commands for the leader, which keeps them until their block is notarised
    cursor = Closed,      \* the last index that the consumer has
    (* A barrier writes nothing. A final block is in the chains of a quorum, and in every chain that is   *)
    (* as long. So all that is decided lies within the greatest height among nodes that meet each quorum. *)
    barrier = [epoch |-> 0, count |-> 0],  \* tells its answers from earlier ones, since no two lives share an epoch
    witnesses = {},       \* those nodes so far; empty if no barrier is pending
    target = 0;           \* that height
{
boot:
    \* It may have voted in the epoch that it crashed in.
    enter(epoch + 1);
serve:
    while (TRUE) {
        either {
            with (m = network[self]) { onMessage(m) }
        } or {
            with (e = consumer[self]) { onEvent(e) }
        } or {
            await leader = self /\ ballot = NoProposal /\ NeedsBlock(chain, waiting);
            ballot := [epoch |-> epoch, commands |-> Payload(chain, waiting)];
            votes := {self};
            timeout := TRUE
        } or {
            \* A leader that is about to propose lets the proposal carry its news.
            await leader = self /\ (ballot # NoProposal \/ ~NeedsBlock(chain, waiting));
            with (peer \in Nodes \ {self}) {
                await heartbeat[peer][<<epoch, Tip(chain), ballot.epoch>>];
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
            await cursor # Closed /\ cursor < FinalIndex(chain);
            cursor := cursor + 1;
            consumer[self] := [event |-> "Accept", index |-> cursor, cmd |-> commands[cursor]]
        } or {
            await witnesses # {} /\ ~MeetsEveryQuorum(witnesses);
            with (peer \in Nodes \ witnesses) {
                await askAgain[peer][barrier];
                send(peer, [type |-> "ask", barrier |-> barrier])
            }
        } or {
            await witnesses # {} /\ MeetsEveryQuorum(witnesses) /\ cursor >= IndexAt(chain, target);
            witnesses := {}; target := 0;
            consumer[self] := [event |-> "Reached"]
        };
        if (IsQuorum(votes)) { notarise() }
    }
}

variables
    network = [n \in Nodes |-> <<>>], consumer = [n \in Nodes |-> <<>>],
    timeout = <<>>, heartbeat = <<>>, askAgain = <<>>;

fair process (replica \in Nodes) ==
    instance Replica(ref network[_], ref consumer[_], ref timeout, ref heartbeat[_][_], ref askAgain[_][_], 0, <<>>, <<>>)
    mapping network[_] via FifoLink
    mapping consumer[_] via Port
    mapping timeout via Timer
    mapping heartbeat[_][_] via Timer
    mapping askAgain[_][_] via Timer;
} *)
=============================================================================
