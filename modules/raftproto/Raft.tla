-------------------------------- MODULE Raft --------------------------------
(* Raft (Ongaro and Ousterhout, 2014) as a provider of TotalOrder.           *)
(*                                                                           *)
(* A server is one loop, and what it sends is a function of its state. So it *)
(* keeps no record of messages owed: a timer says when to say a thing again, *)
(* and fires early when the thing to say has changed.                        *)
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS Nodes,
          Batch,       \* entries in one message
          BatchBytes,  \* a message is full once its commands reach this size
          Window,      \* entries sent to a follower but not acknowledged; also entries not committed
          WindowBytes  \* a follower is sent no more once its unacknowledged commands reach this size

ASSUME Batch >= 1 /\ BatchBytes >= 1 /\ Window >= 1 /\ WindowBytes >= 1

None == 0
Unknown == -1

Min(a, b) == IF a < b THEN a ELSE b
Max(a, b) == IF a > b THEN a ELSE b
Zeros == [n \in Nodes |-> 0]
IsQuorum(nodes) == 2 * Cardinality(nodes) > Cardinality(Nodes)

(* The contract numbers commands, while a log also holds each new leader's   *)
(* empty entry. So an entry records how many commands there are up to it.    *)
(* It also records their total size, so that the size of a stretch of the    *)
(* log is known without reading it.                                          *)
(*                                                                           *)
(* A snapshot stands for the slots up to base.slot, and the log holds those  *)
(* after it. base has the term, index and bytes of the entry that it was.    *)
Origin == [slot |-> 0, term |-> 0, index |-> 0, bytes |-> 0]
End(base, log) == base.slot + Len(log)
At(base, log, slot) == IF slot = base.slot THEN base ELSE log[slot - base.slot]
Holds(base, log, slot, term) == slot <= End(base, log) /\ At(base, log, slot).term = term

Entry(base, log, term, commands, cmd) ==
    LET last == At(base, log, End(base, log))
    IN  [term |-> term, cmd |-> cmd, index |-> last.index + commands, bytes |-> last.bytes + Len(cmd)]

\* The base that ends at the command with an index, looking from slot on.
RECURSIVE BaseFor(_, _, _, _)
BaseFor(base, log, slot, index) ==
    LET entry == At(base, log, slot)
    IN  IF entry.index = index THEN [slot |-> slot, term |-> entry.term, index |-> index, bytes |-> entry.bytes]
        ELSE BaseFor(base, log, slot + index - entry.index, index)

NoOffer == [base |-> Origin, blob |-> <<>>]

\* How far a log reaches, by which elections compare logs.
Reach(base, log) == [lastTerm |-> At(base, log, End(base, log)).term, lastSlot |-> End(base, log)]
UpToDate(a, b) == a.lastTerm > b.lastTerm \/ (a.lastTerm = b.lastTerm /\ a.lastSlot >= b.lastSlot)
Further(a, b) == IF UpToDate(a, b) THEN a ELSE b

\* The last slot of a message that starts after slot.
RECURSIVE BatchEnd(_, _, _, _, _)
BatchEnd(base, log, slot, limit, room) ==
    IF slot >= limit \/ room <= 0 THEN slot
    ELSE BatchEnd(base, log, slot + 1, limit, room - Len(At(base, log, slot + 1).cmd))

\* The last slot that a quorum holds, given how many slots each node holds.
QuorumSlot(held) ==
    LET slots == {s \in {held[n] : n \in Nodes} : IsQuorum({n \in Nodes : held[n] >= s})}
    IN  CHOOSE s \in slots : \A other \in slots : s >= other

\* A leader knows all that was committed before its term only once it has committed an entry of its own.
KnownIndex(role, term, committed) == IF role = "leader" /\ committed.term = term THEN committed.index ELSE Unknown

\* The nodes whose word a barrier still needs.
Unconfirmed(leader, confirmed, target) ==
    (IF target = Unknown THEN {leader} ELSE {}) \cup
    (IF IsQuorum(confirmed \cup {leader}) THEN {} ELSE Nodes \ confirmed)

(* --mpcal Raft {

macro follow(node) {
    role := "follower"; leader := node; votes := {};
    sent := Zeros; match := Zeros;
    electionTimer := TRUE
}

macro enterTerm(newTerm, vote) {
    term := newTerm; votedFor := vote;
    target := Unknown
}

\* The contract lets a proposal be lost, so a leader that is far ahead of its followers drops it.
\* Only its own entries count, since a new leader does not know how much of its log is committed.
macro appendCommand(command) {
    if (End(base, log) - commit < Window \/ At(base, log, End(base, log) - Window + 1).term # term) {
        log := Append(log, Entry(base, log, term, 1, command))
    }
}

\* A pre-vote promises nothing. Neither kind is given while a leader is heard from.
macro onCanvass(m) {
    if (leader = None /\ UpToDate(m.reach, Further(Reach(base, log), floor)) /\ (m.role = "probing" \/ votedFor \in {None, m.from})) {
        if (m.role = "candidate") {
            votedFor := m.from;
            follow(None)
        };
        network[m.from] := [type |-> "vote", term |-> term, from |-> self, role |-> m.role]
    }
}

macro acknowledge(m, matches, last) {
    network[m.from] := [type |-> "ack", term |-> term, from |-> self, ok |-> matches, slot |-> last]
}

macro onAppend(m) {
    follow(m.from);
    if (m.slot < base.slot) {
        \* What a snapshot stands for is committed, so the leader has it too.
        acknowledge(m, TRUE, base.slot)
    } else if (Holds(base, log, m.slot, m.slotTerm)) {
        with (last = m.slot + Len(m.entries), known = Min(m.commit, last)) {
            if (m.entries # <<>> /\ ~Holds(base, log, last, m.entries[Len(m.entries)].term)) {
                log := SubSeq(log, 1, m.slot - base.slot) \o m.entries
            };
            \* Mere news of a commit needs no answer.
            if (m.entries # <<>> \/ known <= commit) { acknowledge(m, TRUE, last) };
            commit := Max(commit, known)
        }
    } else {
        if (m.snapshot # NoOffer) { offer := m.snapshot };
        acknowledge(m, FALSE, IF m.slot > End(base, log) THEN End(base, log) ELSE Max(commit, m.slot - Batch))
    }
}

macro onAck(m) {
    if (m.ok) {
        match[m.from] := Max(match[m.from], m.slot);
        sent[m.from] := Max(sent[m.from], m.slot)
    } else {
        sent[m.from] := Max(match[m.from], Min(sent[m.from], m.slot))
    };
    \* A leader's election timer runs too, and only a quorum's answers restart it.
    votes := votes \cup {m.from};
    if (IsQuorum(votes)) {
        votes := {self};
        electionTimer := TRUE
    }
}

(* A server that has lost its data has forgotten its votes and the entries   *)
(* that it acknowledged. Each of those went to another server, so it takes   *)
(* no part until all the others have told it their terms and how far their   *)
(* logs reach. From then on it acts as if it had voted in the latest of      *)
(* those terms, and in elections as if it held the furthest of those logs.   *)
macro onWelcome(m) {
    term := Max(term, m.term);
    floor := Further(floor, m.reach);
    votes := votes \cup {m.from};
    if (votes = Nodes) {
        votedFor := self; joined := generation;
        follow(None)
    }
}

macro onRejoin(m) {
    match[m.from] := 0;
    network[m.from] := [type |-> "welcome", term |-> term, from |-> self, generation |-> m.generation,
                        reach |-> Further(Reach(base, log), floor)]
}

macro onMessage(m) {
    if (m.term > term) {
        enterTerm(m.term, None);
        follow(None)
    };
    if (m.type = "rejoin") {
        onRejoin(m)
    } else if (m.term < term) {
        skip
    } else if (m.type = "append") {
        onAppend(m)
    } else if (m.type = "ack" /\ role = "leader") {
        onAck(m)
    } else if (m.type = "propose" /\ role = "leader") {
        appendCommand(m.cmd)
    } else if (m.type = "ask") {
        network[m.from] := [type |-> "confirm", term |-> term, from |-> self, barrier |-> m.barrier,
                            index |-> KnownIndex(role, term, At(base, log, commit))]
    } else if (m.type = "confirm" /\ confirmed # {} /\ m.barrier = <<boots, barriers>>) {
        confirmed := confirmed \cup {m.from};
        if (target = Unknown) { target := m.index }
    } else if (m.type = "canvass") {
        onCanvass(m)
    } else if (m.type = "vote" /\ m.role = role) {
        votes := votes \cup {m.from}
    }
}

macro onEvent(e) {
    if (e.event = "Propose" /\ role = "leader") {
        appendCommand(e.cmd)
    } else if (e.event = "Propose") {
        network[leader] := [type |-> "propose", term |-> term, from |-> self, cmd |-> e.cmd]
    } else if (e.event = "Barrier") {
        barriers := barriers + 1; confirmed := {self}
    } else if (e.event = "Checkpoint" /\ e.index > base.index /\ e.index <= At(base, log, commit).index) {
        if (offer = NoOffer) { patience := TRUE };
        offer := [base |-> BaseFor(base, log, base.slot, e.index), blob |-> e.blob]
    } else if (e.event = "Resume") {
        \* No command sits in a slot lower than its index.
        cursor := e.index; scanned := e.index
    } else if (e.event = "Close") {
        cursor := Unknown; scanned := 0; confirmed := {}; target := Unknown; offer := NoOffer
    }
}

macro drawConclusions() {
    if (role = "probing" /\ IsQuorum(votes)) {
        enterTerm(term + 1, self);
        role := "candidate"; votes := {self};
        campaignTimer[self][Reach(base, log)] := TRUE
    };
    if (role = "candidate" /\ IsQuorum(votes)) {
        role := "leader"; leader := self; votes := {self};
        sent := [n \in Nodes |-> End(base, log)];
        log := Append(log, Entry(base, log, term, 0, ""));
        electionTimer := TRUE
    };
    if (role = "leader") {
        with (slot = QuorumSlot([match EXCEPT ![self] = End(base, log)])) {
            if (slot > commit /\ At(base, log, slot).term = term) { commit := slot }
        };
        if (confirmed # {} /\ target = Unknown) { target := KnownIndex(role, term, At(base, log, commit)) }
    }
}

archetype Server(ref network[_], ref consumer[_], ref snapshots[_], ref generation,
                 ref electionTimer, ref campaignTimer[_][_], ref heartbeat[_][_], ref askAgain[_][_], ref patience,
                 ref term, ref votedFor, ref log, ref base, ref boots, ref joined, ref floor)
variables
    role = "follower",   \* or "probing" for pre-votes, "candidate", "leader", or "rejoining" without its data
    leader = None,
    votes = {},          \* for a leader, who has answered since its election timer restarted
    commit = 0,
    sent = Zeros,        \* for a leader, the last slot sent to each node
    match = Zeros,       \* and the last slot that each has acknowledged
    cursor = Unknown,    \* the last index that the consumer has, while its stream is open
    scanned = 0,         \* the last slot looked at for the consumer
    offer = NoOffer,     \* a snapshot beyond base, from the consumer or a leader, whose bytes may be on their way
    (* A barrier writes nothing. It waits for a leader's commit index, and for a quorum that was *)
    (* in no later term than that leader's after the barrier began: then no later leader existed. *)
    barriers = 0,        \* with boots, this tells a barrier's answers from those to earlier ones
    confirmed = {},      \* that quorum so far; empty if no barrier is pending
    target = Unknown;    \* that commit index
{
boot:
    boots := boots + 1;
    commit := base.slot;
    if (joined # generation) { role := "rejoining"; votes := {self} };
serve:
    while (TRUE) {
        either {
            with (m = network[self]) {
                if (role # "rejoining") { onMessage(m) }
                else if (m.type = "welcome" /\ m.generation = generation) { onWelcome(m) }
            }
        } or {
            \* Without a leader nothing can be done about an event, so it waits in the link.
            await leader # None;
            with (e = consumer[self]) { onEvent(e) }
        } or {
            await role = "leader";
            with (peer \in Nodes \ {self}, slot = Max(sent[peer], base.slot), held = Max(match[peer], base.slot),
                  cut = sent[peer] < base.slot,
                  room = Min(BatchBytes, WindowBytes - (At(base, log, slot).bytes - At(base, log, held).bytes)),
                  last = IF cut THEN slot ELSE BatchEnd(base, log, slot, Min(End(base, log), Min(slot + Batch, held + Window)), room)) {
                await last > slot \/ heartbeat[peer][<<term, commit, last>>];
                network[peer] := [type |-> "append", term |-> term, from |-> self, commit |-> commit, slot |-> slot,
                                  slotTerm |-> At(base, log, slot).term,
                                  entries |-> SubSeq(log, slot - base.slot + 1, last - base.slot),
                                  snapshot |-> IF cut THEN [base |-> base, blob |-> snapshots[self]] ELSE NoOffer];
                if (~cut) { sent[peer] := last }
            }
        } or {
            await cursor # Unknown /\ cursor >= base.index /\ Max(scanned, base.slot) < commit;
            scanned := Max(scanned, base.slot) + 1;
            with (entry = At(base, log, scanned)) {
                if (entry.index > cursor) {
                    cursor := entry.index;
                    consumer[self] := [event |-> "Accept", index |-> entry.index, cmd |-> entry.cmd]
                }
            }
        } or {
            await cursor # Unknown /\ cursor < base.index;
            cursor := base.index;
            consumer[self] := [event |-> "Restore", index |-> base.index, blob |-> snapshots[self]]
        } or {
            await offer # NoOffer;
            snapshots[self] := offer.blob;
            \* Entries cost a follower less than a snapshot, and one that is fetching the last must have time to.
            if (role = "leader" /\ \E peer \in Nodes \ {self} : match[peer] < offer.base.slot) { await patience };
            log := IF Holds(base, log, offer.base.slot, offer.base.term)
                   THEN SubSeq(log, offer.base.slot - base.slot + 1, Len(log)) ELSE <<>>;
            base := offer.base;
            commit := Max(commit, base.slot);
            offer := NoOffer
        } or {
            await confirmed # {} /\ leader # None;
            with (peer \in Unconfirmed(leader, confirmed, target) \ {self}) {
                await askAgain[peer][<<term, barriers>>];
                network[peer] := [type |-> "ask", term |-> term, from |-> self, barrier |-> <<boots, barriers>>]
            }
        } or {
            await target # Unknown /\ target <= cursor /\ IsQuorum(confirmed);
            confirmed := {}; target := Unknown;
            consumer[self] := [event |-> "Reached"]
        } or {
            await role # "rejoining" /\ (role # "leader" \/ Nodes # {self});
            if (role = "candidate") { await campaignTimer[self][Reach(base, log)] } else { await electionTimer };
            follow(None);
            if (UpToDate(Reach(base, log), floor)) { role := "probing"; votes := {self} }
        } or {
            await role \in {"probing", "candidate", "rejoining"};
            with (peer \in Nodes \ votes) {
                await heartbeat[peer][<<term, role>>];
                network[peer] := IF role = "rejoining" THEN [type |-> "rejoin", term |-> 0, from |-> self, generation |-> generation]
                                 ELSE [type |-> "canvass", term |-> term, from |-> self, role |-> role, reach |-> Reach(base, log)]
            }
        };
        drawConclusions()
    }
}

variables
    network = [n \in Nodes |-> <<>>], consumer = [n \in Nodes |-> <<>>], snapshots = [n \in Nodes |-> <<>>],
    electionTimer = <<>>, campaignTimer = <<>>, heartbeat = <<>>, askAgain = <<>>, patience = <<>>;

fair process (server \in Nodes) ==
    instance Server(ref network[_], ref consumer[_], ref snapshots[_], 0,
                    ref electionTimer, ref campaignTimer[_][_], ref heartbeat[_][_], ref askAgain[_][_], ref patience,
                    0, None, <<>>, Origin, 0, 0, Reach(Origin, <<>>))
    mapping network[_] via FifoLink
    mapping consumer[_] via Port
    mapping snapshots[_] via DurableBlob
    mapping electionTimer via Timer
    mapping campaignTimer[_][_] via Timer
    mapping heartbeat[_][_] via Timer
    mapping askAgain[_][_] via Timer
    mapping patience via Timer;
} *)
=============================================================================
