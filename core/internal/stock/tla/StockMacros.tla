---------------------------- MODULE StockMacros ----------------------------
(* The models of the stock resources. Each allows all that its Go          *)
(* implementation can do, and every variable under them starts as <<>>.    *)
EXTENDS Integers, Sequences, FiniteSets, TLC, StockBounds

\* An inbox maps each sender that has messages waiting to their sequence.
QueueFrom(inbox, sender) == IF sender \in DOMAIN inbox THEN inbox[sender] ELSE <<>>
WithQueue(inbox, sender, queue) ==
    [s \in IF queue = <<>> THEN DOMAIN inbox \ {sender} ELSE DOMAIN inbox \cup {sender}
        |-> IF s = sender THEN queue ELSE inbox[s]]

\* Client requests are modelled by their history: a sequence of calls, in which `after` holds the
\* calls that were answered before this one was made. A crash sets its node's ids to 0.
AnsweredCalls(calls) == {i \in DOMAIN calls : calls[i].replies # <<>>}
LiveCalls(calls) == {i \in DOMAIN calls : calls[i].id # 0}
LastCallID(calls, node) == Cardinality({i \in LiveCalls(calls) : calls[i].node = node})
RoomForCalls(calls, count) ==
    /\ Len(calls) + count <= MaxRequests
    /\ Cardinality(LiveCalls(calls) \ AnsweredCalls(calls)) + count <= MaxClients
RECURSIVE BodiesFor(_, _)
BodiesFor(first, last) ==
    IF first > last THEN {<<>>} ELSE {<<b>> \o rest : b \in RequestsFor(first), rest \in BodiesFor(first + 1, last)}
RepliesTo(call, replies) ==
    LET own == SelectSeq(replies, LAMBDA r : r.id = call.id) IN [i \in DOMAIN own |-> own[i].body]

(* --mpcal StockMacros {
mapping macro FifoLink {
    read {
        with (sender \in DOMAIN $variable, queue = $variable[sender]) {
            $variable := WithQueue($variable, sender, Tail(queue));
            yield Head(queue)
        }
    }
    write {
        either {
            await Len(QueueFrom($variable, self)) < LinkCapacity;
            yield WithQueue($variable, self, Append(QueueFrom($variable, self), $value))
        } or {
            await LinkMayLose \/ Len(QueueFrom($variable, self)) >= LinkCapacity
        }
    }
}

mapping macro Timer {
    read { with (due \in {FALSE, TimerMayFire}) { yield due } }
    write { skip }
}

mapping macro ClientRequests {
    read {
        with (calls = $variable, node = NodeOf(self),
              count \in {n \in 1..RequestBatch : RoomForCalls(calls, n)},
              bodies \in BodiesFor(Len(calls) + 1, Len(calls) + count),
              batch = [i \in 1..count |-> [id |-> LastCallID(calls, node) + i, body |-> bodies[i]]]) {
            $variable := calls \o [i \in 1..count |-> [node |-> node, id |-> batch[i].id, body |-> bodies[i],
                                                       after |-> AnsweredCalls(calls), replies |-> <<>>]];
            yield batch
        }
    }
    write {
        yield [i \in DOMAIN $variable |->
                  IF $variable[i].node = NodeOf(self)
                  THEN [$variable[i] EXCEPT !.replies = @ \o RepliesTo($variable[i], $value)]
                  ELSE $variable[i]]
    }
}

\* The variable lists the events that have crossed the port, and that the contract has yet to take.
mapping macro Port {
    read {
        with (event \in ArrivalsAt(NodeOf(self))) {
            await Assert($variable = <<>>, "a step may read a port only once, and only before it writes to it");
            $variable := Append($variable, [sent |-> FALSE, event |-> event]);
            yield event
        }
    }
    write { yield Append($variable, [sent |-> TRUE, event |-> $value]) }
}
} *)
=============================================================================
