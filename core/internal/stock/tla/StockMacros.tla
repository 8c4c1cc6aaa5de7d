---------------------------- MODULE StockMacros ----------------------------
(* The models of the stock resources. Each allows all that its Go          *)
(* implementation can do. Their variables start as <<>>, and files as "".  *)
EXTENDS Integers, Sequences, FiniteSets, TLC, StockBounds

\* An inbox maps each sender that has messages waiting to their sequence.
QueueFrom(inbox, sender) == IF sender \in DOMAIN inbox THEN inbox[sender] ELSE <<>>
WithQueue(inbox, sender, queue) ==
    [s \in IF queue = <<>> THEN DOMAIN inbox \ {sender} ELSE DOMAIN inbox \cup {sender}
        |-> IF s = sender THEN queue ELSE inbox[s]]
Without(queue, i) == SubSeq(queue, 1, i - 1) \o SubSeq(queue, i + 1, Len(queue))
InboxSize(inbox) == Cardinality(UNION {{s} \X DOMAIN inbox[s] : s \in DOMAIN inbox})

\* What a crash may leave of a link whose inbox is counted: the start of each queue had arrived, and is gone.
ArrivalsForgotten(link, node) ==
    LET inbox == link[node]
        Rest(gone) == [s \in {t \in DOMAIN inbox : gone[t] < Len(inbox[t])} |-> SubSeq(inbox[s], gone[s] + 1, Len(inbox[s]))]
    IN  {[link EXCEPT ![node] = Rest(gone)] : gone \in [DOMAIN inbox -> 0..InboxSize(inbox)]}

\* A perfect detector's variable repeats each node's number once for each of its deaths.
DeathNoted(deaths, node) == {[deaths EXCEPT ![node] = Append(@, node)]}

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

\* While it may lose messages it also reorders and repeats them.
mapping macro LossyLink {
    read {
        with (sender \in DOMAIN $variable, queue = $variable[sender],
              i \in IF LinkMayLose THEN DOMAIN queue ELSE {1}, repeats \in {FALSE, LinkMayLose}) {
            $variable := WithQueue($variable, sender, IF repeats THEN queue ELSE Without(queue, i));
            yield queue[i]
        }
    }
    write {
        with (sender = NodeOf(self), queue = QueueFrom($variable, sender)) {
            either {
                await Len(queue) < LinkCapacity;
                yield WithQueue($variable, sender, Append(queue, $value))
            } or {
                await LinkMayLose \/ Len(queue) >= LinkCapacity
            }
        }
    }
}

mapping macro ReliableLink {
    read {
        with (sender \in DOMAIN $variable, queue = $variable[sender]) {
            $variable := WithQueue($variable, sender, Tail(queue));
            yield Head(queue)
        }
    }
    write {
        with (sender = NodeOf(self), queue = QueueFrom($variable, sender)) {
            await Len(queue) < LinkCapacity;
            yield WithQueue($variable, sender, Append(queue, $value))
        }
    }
}

\* It shares a link's variable, some of whose messages may still be on the way.
mapping macro InboxLength {
    read { with (arrived \in 0..InboxSize($variable)) { yield arrived } }
    write { assert FALSE }
}

mapping macro Channel {
    read {
        with (queue = $variable) {
            await queue # <<>>;
            $variable := Tail(queue);
            yield Head(queue)
        }
    }
    write {
        await Len($variable) < ChannelCapacity;
        yield Append($variable, $value)
    }
}

mapping macro File {
    read { yield $variable }
    write {
        await Assert($value \in STRING, "a file holds a string");
        yield $value
    }
}

\* A write waits for the blob's bytes, which makes a step late and changes nothing else.
mapping macro DurableBlob {
    read { yield $variable }
    write { yield $value }
}

\* It counts the times that the node has lost its data.
mapping macro Generation {
    read { yield $variable }
    write { assert FALSE }
}

mapping macro FailureDetector {
    read { with (suspected \in {FALSE, DetectorMayErr}) { yield suspected } }
    write { assert FALSE }
}

\* A node knows all of its own deaths, and news of another's may be late.
mapping macro PerfectFailureDetector {
    read {
        with (deaths = Len($variable), known \in 0..deaths) {
            await known < deaths => $variable[1] # NodeOf(self);
            yield known
        }
    }
    write { assert FALSE }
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
