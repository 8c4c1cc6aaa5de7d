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
TermAt(log, slot) == IF slot = 0 THEN 0 ELSE log[slot].term
IndexAt(log, slot) == IF slot = 0 THEN 0 ELSE log[slot].index

\* It also records their total size, so that the size of a stretch of the log is known without reading it.
BytesAt(log, slot) == IF slot = 0 THEN 0 ELSE log[slot].bytes
Entry(log, term, commands, cmd) ==
    [term |-> term, cmd |-> cmd, index |-> IndexAt(log, Len(log)) + commands, bytes |-> BytesAt(log, Len(log)) + Len(cmd)]

UpToDate(request, log) ==
    \/ request.lastTerm > TermAt(log, Len(log))
    \/ request.lastTerm = TermAt(log, Len(log)) /\ request.lastSlot >= Len(log)

\* The last slot of a message that starts after slot.
RECURSIVE BatchEnd(_, _, _, _)
BatchEnd(log, slot, limit, room) ==
    IF slot >= limit \/ room <= 0 THEN slot
    ELSE BatchEnd(log, slot + 1, limit, room - Len(log[slot + 1].cmd))

\* The last slot that a quorum holds, given how many slots each node holds.
QuorumSlot(held) ==
    LET slots == {s \in {held[n] : n \in Nodes} : IsQuorum({n \in Nodes : held[n] >= s})}
    IN  CHOOSE s \in slots : \A other \in slots : s >= other

\* A leader knows all that was committed before its term only once it has committed an entry of its own.
KnownIndex(role, term, log, commit) ==
    IF role = "leader" /\ TermAt(log, commit) = term THEN IndexAt(log, commit) ELSE Unknown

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
    if (Len(log) - commit < Window \/ TermAt(log, Len(log) - Window + 1) # term) {
        log := Append(log, Entry(log, term, 1, command))
    }
}

\* A pre-vote promises nothing. Neither kind is given while a leader is heard from.
macro onCanvass(m) {
    if (leader = None /\ UpToDate(m, log) /\ (m.role = "probing" \/ votedFor \in {None, m.from})) {
        if (m.role = "candidate") {
            votedFor := m.from;
            follow(None)
        };
        network[m.from] := [type |-> "vote", term |-> term, from |-> self, role |-> m.role]
    }
}

macro onAppend(m) {
    follow(m.from);
    if (m.slot <= Len(log) /\ TermAt(log, m.slot) = m.slotTerm) {
        with (last = m.slot + Len(m.entries), known = Min(m.commit, last)) {
            if (m.entries # <<>> /\ (last > Len(log) \/ TermAt(log, last) # TermAt(m.entries, Len(m.entries)))) {
                log := SubSeq(log, 1, m.slot) \o m.entries
            };
            \* Mere news of a commit needs no answer.
            if (m.entries # <<>> \/ known <= commit) {
                network[m.from] := [type |-> "ack", term |-> term, from |-> self, ok |-> TRUE, slot |-> last]
            };
            commit := Max(commit, known)
        }
    } else {
        network[m.from] := [type |-> "ack", term |-> term, from |-> self, ok |-> FALSE,
                            slot |-> IF m.slot > Len(log) THEN Len(log) ELSE Max(commit, m.slot - Batch)]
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

macro onMessage(m) {
    if (m.term > term) {
        enterTerm(m.term, None);
        follow(None)
    };
    if (m.term < term) {
        skip
    } else if (m.type = "append") {
        onAppend(m)
    } else if (m.type = "ack" /\ role = "leader") {
        onAck(m)
    } else if (m.type = "propose" /\ role = "leader") {
        appendCommand(m.cmd)
    } else if (m.type = "ask") {
        network[m.from] := [type |-> "confirm", term |-> term, from |-> self, barrier |-> m.barrier,
                            index |-> KnownIndex(role, term, log, commit)]
    } else if (m.type = "confirm" /\ confirmed # {} /\ m.barrier = <<boots, barriers>>) {
        confirmed := confirmed \cup {m.from};
        if (target = Unknown) { target := m.index }
    } else if (m.type = "canvass") {
        onCanvass(m)
    } else if (m.type = "vote" /\ m.role = role) {
        votes := votes \cup {m.from}
    }
}

\* A Checkpoint only allows the log to be cut, and this module keeps all of it.
macro onEvent(e) {
    if (e.event = "Propose" /\ role = "leader") {
        appendCommand(e.cmd)
    } else if (e.event = "Propose") {
        network[leader] := [type |-> "propose", term |-> term, from |-> self, cmd |-> e.cmd]
    } else if (e.event = "Barrier") {
        barriers := barriers + 1; confirmed := {self}
    } else if (e.event = "Resume") {
        \* No command sits in a slot lower than its index.
        cursor := e.index; scanned := e.index
    } else if (e.event = "Close") {
        cursor := Unknown; scanned := 0; confirmed := {}; target := Unknown
    }
}

macro drawConclusions() {
    if (role = "probing" /\ IsQuorum(votes)) {
        enterTerm(term + 1, self);
        role := "candidate"; votes := {self};
        electionTimer := TRUE
    };
    if (role = "candidate" /\ IsQuorum(votes)) {
        role := "leader"; leader := self; votes := {self};
        sent := [n \in Nodes |-> Len(log)];
        log := Append(log, Entry(log, term, 0, ""));
        electionTimer := TRUE
    };
    if (role = "leader") {
        with (slot = QuorumSlot([match EXCEPT ![self] = Len(log)])) {
            if (slot > commit /\ TermAt(log, slot) = term) { commit := slot }
        };
        if (confirmed # {} /\ target = Unknown) { target := KnownIndex(role, term, log, commit) }
    }
}

archetype Server(ref network[_], ref consumer[_], ref electionTimer, ref heartbeat[_][_], ref askAgain[_][_],
                 ref term, ref votedFor, ref log, ref boots)
variables
    role = "follower",   \* or "probing" for pre-votes, "candidate" or "leader"
    leader = None,
    votes = {},          \* for a leader, who has answered since its election timer restarted
    commit = 0,
    sent = Zeros,        \* for a leader, the last slot sent to each node
    match = Zeros,       \* and the last slot that each has acknowledged
    cursor = Unknown,    \* the last index that the consumer has, while its stream is open
    scanned = 0,         \* the last slot looked at for the consumer
    (* A barrier writes nothing. It waits for a leader's commit index, and for a quorum that was *)
    (* in no later term than that leader's after the barrier began: then no later leader existed. *)
    barriers = 0,        \* with boots, this tells a barrier's answers from those to earlier ones
    confirmed = {},      \* that quorum so far; empty if no barrier is pending
    target = Unknown;    \* that commit index
{
boot:
    boots := boots + 1;
serve:
    while (TRUE) {
        either {
            with (m = network[self]) { onMessage(m) }
        } or {
            \* Without a leader nothing can be done about an event, so it waits in the link.
            await leader # None;
            with (e = consumer[self]) { onEvent(e) }
        } or {
            await role = "leader";
            with (peer \in Nodes \ {self}, slot = sent[peer],
                  room = Min(BatchBytes, WindowBytes - (BytesAt(log, slot) - BytesAt(log, match[peer]))),
                  last = BatchEnd(log, slot, Min(Len(log), Min(slot + Batch, match[peer] + Window)), room)) {
                await last > slot \/ heartbeat[peer][<<term, commit, last>>];
                network[peer] := [type |-> "append", term |-> term, from |-> self, commit |-> commit, slot |-> slot,
                                  slotTerm |-> TermAt(log, slot), entries |-> SubSeq(log, slot + 1, last)];
                sent[peer] := last
            }
        } or {
            await cursor # Unknown /\ scanned < commit;
            scanned := scanned + 1;
            with (entry = log[scanned]) {
                if (entry.index > cursor) {
                    cursor := entry.index;
                    consumer[self] := [event |-> "Accept", index |-> entry.index, cmd |-> entry.cmd]
                }
            }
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
            await role # "leader" \/ Nodes # {self};
            await electionTimer;
            follow(None);
            role := "probing"; votes := {self}
        } or {
            await role \in {"probing", "candidate"};
            with (peer \in Nodes \ votes) {
                await heartbeat[peer][<<term, role>>];
                network[peer] := [type |-> "canvass", term |-> term, from |-> self, role |-> role,
                                  lastSlot |-> Len(log), lastTerm |-> TermAt(log, Len(log))]
            }
        };
        drawConclusions()
    }
}

variables
    network = [n \in Nodes |-> <<>>], consumer = [n \in Nodes |-> <<>>],
    electionTimer = <<>>, heartbeat = <<>>, askAgain = <<>>;

fair process (server \in Nodes) ==
    instance Server(ref network[_], ref consumer[_], ref electionTimer, ref heartbeat[_][_], ref askAgain[_][_],
                    0, None, <<>>, 0)
    mapping network[_] via FifoLink
    mapping consumer[_] via Port
    mapping electionTimer via Timer
    mapping heartbeat[_][_] via Timer
    mapping askAgain[_][_] via Timer;
} *)
=============================================================================
