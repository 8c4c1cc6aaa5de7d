--------------------------- MODULE PrimaryBackup ---------------------------
(* Primary-backup replication as a provider of TotalOrder. It counts no       *)
(* majority: a command is committed once every node of the in-sync set has    *)
(* synced it, and a node leaves that set only by a confirmed death.           *)
(*                                                                            *)
(* The set is kept on disk as a line of succession, whose head leads. A place *)
(* in it belongs to one life of a node, so a backup that still runs knows     *)
(* that it has not been dropped, and takes over once all before it are dead.  *)
(* A node that has restarted knows no such thing. It may lead only if it led  *)
(* before, and only once its whole line has answered that no one took over.   *)
(*                                                                            *)
(* A node that has lost its disk is a stranger to every line from before: it  *)
(* can neither lead one, nor say that no one took over from one. It gets a    *)
(* place again only from a leader that serves.                                *)
EXTENDS Integers, Sequences, FiniteSets

CONSTANTS Nodes,
          Batch,       \* entries in one message
          BatchBytes,  \* a message is full once its commands reach this size
          Window,      \* entries sent to a node but not acknowledged; also entries not committed
          WindowBytes  \* a node is sent no more once its unacknowledged commands reach this size

ASSUME Batch >= 1 /\ BatchBytes >= 1 /\ Window >= 1 /\ WindowBytes >= 1

None == 0
Unknown == -1

Min(a, b) == IF a < b THEN a ELSE b
Max(a, b) == IF a > b THEN a ELSE b
Least(numbers) == CHOOSE a \in numbers : \A b \in numbers : a <= b
Zeros == [n \in Nodes |-> 0]

\* A life is numbered by the deaths before it. Ranks rise along a line, so each leader outranks those before it.
Joined(line, node, life) ==
    Append(SelectSeq(line, LAMBDA place : place.node # node),
           [node |-> node, life |-> life, rank |-> IF line = <<>> THEN 1 ELSE line[Len(line)].rank + 1])

RECURSIVE Lined(_, _)
Lined(line, nodes) ==
    IF nodes = {} THEN line ELSE LET n == CHOOSE n \in nodes : TRUE IN Lined(Joined(line, n, 0), nodes \ {n})
FirstLine == Lined(<<>>, Nodes)

NodesOf(line) == {line[i].node : i \in DOMAIN line}
Holds(line, node, life) == \E i \in DOMAIN line : line[i].node = node /\ line[i].life = life
\* Whether a node has a place, and still the disk that it had then. born is its first life on its present disk.
Remembers(line, node, born) == \E i \in DOMAIN line : line[i].node = node /\ line[i].life >= born
Before(line, node) == {line[i].node : i \in {j \in DOMAIN line : \E k \in j + 1..Len(line) : line[k].node = node}}

\* A leader that restarts keeps its rank, so it comes after its own past and before any successor.
Supersedes(a, b) == a.rank > b.rank \/ (a.rank = b.rank /\ a.life > b.life)

(* An entry has the rank of the leader that made it, and the total size of the commands up to it. *)
(* A snapshot stands for the entries up to base.index, and the log holds those after it.          *)
Origin == [index |-> 0, rank |-> 0, bytes |-> 0]
End(base, log) == base.index + Len(log)
At(base, log, index) == IF index = base.index THEN base ELSE log[index - base.index]
Has(base, log, index, rank) == index <= End(base, log) /\ At(base, log, index).rank = rank
BaseAt(base, log, index) == [index |-> index, rank |-> At(base, log, index).rank, bytes |-> At(base, log, index).bytes]

NoOffer == [base |-> Origin, blob |-> <<>>]

\* The last index of a message that starts after index.
RECURSIVE BatchEnd(_, _, _, _, _)
BatchEnd(base, log, index, limit, room) ==
    IF index >= limit \/ room <= 0 THEN index
    ELSE BatchEnd(base, log, index + 1, limit, room - Len(At(base, log, index + 1).cmd))

(* --mpcal PrimaryBackup {

macro adopt(new) {
    line := new;
    leader := Head(line).node; members := NodesOf(line);
    agreed := {}; heirs := {}; passed := 0
}

macro lead(as, new) {
    adopt(new);
    role := as;
    sent := [n \in Nodes |-> End(base, log)]
}

\* The contract lets a proposal be lost, so a leader that is far ahead of its backups drops it.
macro appendCommand(command) {
    if (End(base, log) - commit < Window) {
        log := Append(log, [rank |-> Head(line).rank, cmd |-> command,
                            bytes |-> At(base, log, End(base, log)).bytes + Len(command)])
    }
}

macro acknowledge(ok, index) {
    network[leader] := [type |-> "ack", from |-> self, life |-> life, born |-> born, line |-> line,
                        heir |-> role = "backup", ok |-> ok, index |-> index]
}

macro onAppend(m) {
    with (news = m.line # line \/ m.promote, last = m.index + Len(m.entries), known = Min(m.commit, last)) {
        if (m.line # line) {
            adopt(m.line);
            sent := Zeros; match := Zeros
        };
        role := IF Holds(line, self, life) /\ (role = "backup" \/ m.promote) THEN "backup" ELSE "joining";
        if (m.index < base.index) {
            \* What a snapshot stands for is committed, so the leader has it too.
            acknowledge(TRUE, base.index)
        } else if (Has(base, log, m.index, m.rank)) {
            if (m.entries # <<>> /\ ~Has(base, log, last, m.entries[Len(m.entries)].rank)) {
                log := SubSeq(log, 1, m.index - base.index) \o m.entries
            };
            \* Mere word of a commit needs no answer.
            if (news \/ m.entries # <<>> \/ known <= commit) { acknowledge(TRUE, last) };
            commit := Max(commit, known)
        } else {
            if (m.snapshot # NoOffer) { offer := m.snapshot };
            acknowledge(FALSE, IF m.index > End(base, log) THEN End(base, log) ELSE Max(commit, m.index - Batch))
        }
    }
}

macro onAck(m) {
    \* What a stranger acknowledged earlier may have been on another disk.
    if (m.born > 0 /\ ~Remembers(line, m.from, m.born)) { match[m.from] := 0 };
    if (m.ok) {
        match[m.from] := Max(match[m.from], m.index);
        sent[m.from] := Max(sent[m.from], m.index)
    } else {
        sent[m.from] := Max(match[m.from], Min(sent[m.from], m.index))
    };
    if (~Holds(line, m.from, m.life)) {
        \* Commits wait for whoever is in the line, so an outsider first comes close.
        if (Remembers(line, m.from, m.born) \/ (role = "leader" /\ match[m.from] >= Max(base.index, commit - Window))) {
            adopt(Joined(line, m.from, m.life))
        }
    } else if (m.line = line) {
        agreed := agreed \cup {m.from};
        if (m.heir) { heirs := heirs \cup {m.from} }
    }
}

macro onMessage(m) {
    if (m.type = "append") {
        \* A backup does not go back to a leader that has restarted, who might wait for a node that stays down.
        with (head = Head(m.line)) {
            if (~Supersedes(Head(line), head) /\ (role = "backup" => Holds(line, head.node, head.life))) { onAppend(m) }
        }
    } else if (m.type = "ack" /\ leader = self /\ Head(m.line) = Head(line)) {
        onAck(m)
    } else if (m.type = "propose" /\ role = "leader") {
        appendCommand(m.cmd)
    } else if (m.type = "ask" /\ m.head = Head(line) /\ m.from \in members
               /\ (born > 0 => Remembers(line, self, born)) /\ (leader = self => role = "leader")) {
        network[m.from] := [type |-> "confirm", from |-> self, barrier |-> m.barrier,
                            index |-> IF role = "leader" THEN commit ELSE Unknown]
    } else if (m.type = "confirm" /\ confirmed # {} /\ m.barrier = <<life, barriers>>) {
        confirmed := confirmed \cup {m.from};
        if (target = Unknown) { target := m.index }
    }
}

macro onEvent(e) {
    if (e.event = "Propose" /\ role = "leader") {
        appendCommand(e.cmd)
    } else if (e.event = "Propose") {
        network[leader] := [type |-> "propose", cmd |-> e.cmd]
    } else if (e.event = "Barrier") {
        barriers := barriers + 1; confirmed := {self}
    } else if (e.event = "Checkpoint" /\ e.index > base.index /\ e.index <= commit) {
        if (offer = NoOffer) { patience := TRUE };
        offer := [base |-> BaseAt(base, log, e.index), blob |-> e.blob]
    } else if (e.event = "Resume") {
        cursor := e.index
    } else if (e.event = "Close") {
        cursor := Unknown; confirmed := {}; target := Unknown; offer := NoOffer
    }
}

macro drawConclusions() {
    if (leader = self) {
        with (everywhere = Least({IF n = self THEN End(base, log) ELSE match[n] : n \in members})) {
            \* Its log holds all that was committed, but it cannot tell how much that is until its whole line has the same.
            if (role # "leader" /\ members \ {self} \subseteq agreed /\ everywhere = End(base, log)) { role := "leader" };
            if (role = "leader" /\ everywhere > commit) { commit := everywhere }
        };
        if (role = "leader" /\ confirmed # {} /\ target = Unknown) { target := commit }
    }
}

archetype Server(ref network[_], ref consumer[_], ref snapshots[_], ref deaths[_], ref generation,
                 ref heartbeat[_][_], ref askAgain[_][_], ref patience, ref line, ref log, ref base, ref born)
variables
    (* A node is "joining" until it is promoted to "backup", which lets it take over. The head of *)
    (* a line is a "successor", or "recovering" after a restart, until it serves as the "leader". *)
    role = "joining",
    life = 0,
    leader = self,       \* the head of the line
    members = {},        \* and all its nodes: the in-sync set
    passed = 0,          \* for a backup, how many at the front of the line are known to be dead
    commit = 0,
    sent = Zeros,        \* for the head, the last index sent to each node
    match = Zeros,       \* the last that each has acknowledged
    agreed = {},         \* who has stored this line
    heirs = {},          \* and which of those are backups
    cursor = Unknown,    \* the last index that the consumer has, while its stream is open
    offer = NoOffer,     \* a snapshot beyond base, from the consumer or a leader, whose bytes may be on their way
    (* A barrier writes nothing, and waits for the leader's commit index. It also waits for the rest *)
    (* of the line, so that a node which was declared dead by mistake serves no stale read.          *)
    barriers = 0,        \* with life, this tells a barrier's answers from those to earlier ones
    confirmed = {},      \* who has answered; empty if no barrier is pending
    target = Unknown;    \* that commit index
{
boot:
    life := deaths[self];
    if (generation > 0 /\ born = 0) { born := life };
    commit := base.index;
    if (Head(line).node # self) {
        leader := Head(line).node; members := NodesOf(line)
    } else if (Remembers(line, self, born)) {
        lead("recovering", [line EXCEPT ![1].life = life])
    } else {
        leader := None
    };
    drawConclusions();
serve:
    while (TRUE) {
        either {
            with (m = network[self]) { onMessage(m) }
        } or {
            \* In any other role nothing can be done about an event, so it waits in the link.
            await role \in {"leader", "backup"};
            with (e = consumer[self]) { onEvent(e) }
        } or {
            await leader = self;
            (* A node may take over once it has all that is committed, and those before it know that it is there. *)
            (* They must be backups too, or it could wait for good behind a live node that cannot lead.           *)
            with (peer \in Nodes \ {self}, cut = sent[peer] < base.index,
                  index = Max(sent[peer], base.index), held = Max(match[peer], base.index),
                  promote = /\ role = "leader" /\ peer \in agreed \ heirs /\ match[peer] >= commit
                            /\ Before(line, peer) \ {self} \subseteq heirs,
                  room = Min(BatchBytes, WindowBytes - (At(base, log, index).bytes - At(base, log, held).bytes)),
                  last = IF cut THEN index
                         ELSE BatchEnd(base, log, index, Min(End(base, log), Min(index + Batch, held + Window)), room)) {
                await last > index \/ heartbeat[peer][<<line, promote, commit, last>>];
                network[peer] := [type |-> "append", line |-> line, promote |-> promote, commit |-> commit, index |-> index,
                                  rank |-> At(base, log, index).rank,
                                  entries |-> SubSeq(log, index - base.index + 1, last - base.index),
                                  snapshot |-> IF cut THEN [base |-> base, blob |-> snapshots[self]] ELSE NoOffer];
                if (~cut) { sent[peer] := last }
            }
        } or {
            \* One who is recovering may drop no one: the dead node may have taken over first.
            await role \in {"leader", "successor"};
            with (i \in 2..Len(line), place = line[i]) {
                await deaths[place.node] > place.life;
                adopt(SelectSeq(line, LAMBDA other : other # place))
            }
        } or {
            await role = "backup";
            with (place = line[passed + 1]) { await deaths[place.node] > place.life };
            passed := passed + 1;
            if (line[passed + 1].node = self) { lead("successor", SubSeq(line, passed + 1, Len(line))) }
        } or {
            await cursor >= base.index /\ cursor < commit;
            cursor := cursor + 1;
            consumer[self] := [event |-> "Accept", index |-> cursor, cmd |-> At(base, log, cursor).cmd]
        } or {
            await cursor # Unknown /\ cursor < base.index;
            cursor := base.index;
            consumer[self] := [event |-> "Restore", index |-> base.index, blob |-> snapshots[self]]
        } or {
            await offer # NoOffer;
            snapshots[self] := offer.blob;
            (* Commits would wait while a node of the line fetched a snapshot, so the head keeps what those lack. *)
            (* An outsider may be gone for good, and is only given time to fetch the last one and catch up.       *)
            with (behind = {peer \in Nodes \ {self} : leader = self /\ match[peer] < offer.base.index}) {
                await behind \cap members = {};
                if (behind # {}) { await patience }
            };
            log := IF Has(base, log, offer.base.index, offer.base.rank)
                   THEN SubSeq(log, offer.base.index - base.index + 1, Len(log)) ELSE <<>>;
            base := offer.base;
            commit := Max(commit, base.index);
            offer := NoOffer
        } or {
            await confirmed # {};
            with (peer \in ((members \ confirmed) \cup (IF target = Unknown THEN {leader} ELSE {})) \ {self}) {
                await askAgain[peer][<<Head(line), barriers>>];
                network[peer] := [type |-> "ask", from |-> self, head |-> Head(line), barrier |-> <<life, barriers>>]
            }
        } or {
            await target # Unknown /\ target <= cursor /\ members \subseteq confirmed;
            confirmed := {}; target := Unknown;
            consumer[self] := [event |-> "Reached"]
        };
        drawConclusions()
    }
}

variables
    network = [n \in Nodes |-> <<>>], consumer = [n \in Nodes |-> <<>>], deaths = [n \in Nodes |-> <<>>],
    snapshots = [n \in Nodes |-> <<>>], heartbeat = <<>>, askAgain = <<>>, patience = <<>>;

fair process (server \in Nodes) ==
    instance Server(ref network[_], ref consumer[_], ref snapshots[_], ref deaths[_], 0,
                    ref heartbeat[_][_], ref askAgain[_][_], ref patience, FirstLine, <<>>, Origin, 0)
    mapping network[_] via FifoLink
    mapping consumer[_] via Port
    mapping snapshots[_] via DurableBlob
    mapping deaths[_] via PerfectFailureDetector
    mapping heartbeat[_][_] via Timer
    mapping askAgain[_][_] via Timer
    mapping patience via Timer;
} *)
=============================================================================
