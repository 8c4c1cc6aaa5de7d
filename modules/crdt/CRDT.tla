-------------------------------- MODULE CRDT --------------------------------
(* Replicas of the data type in Cells. It provides MergedView.               *)
(*                                                                           *)
(* A node asks each peer for what its clock lacks. The peer holds the ask    *)
(* until it has news, and answers once, so a slow node gets larger answers   *)
(* rather than more of them. An answer is a delta: the peer's clock, and its *)
(* cells for the keys that the missing updates touched. If the peer no       *)
(* longer remembers those keys, it sends a copy of all its cells, a page for *)
(* each ask. Either is merged in one step, so a clock is never partly true.  *)
EXTENDS Cells, FiniteSets

CONSTANTS Backlog,   \* for each node, the weight of its latest updates whose keys are remembered
          Page       \* a page of a copy, or of changes to the view, is full at this weight

\* The upper bounds keep a message and an event within what a link and a port carry.
ASSUME Backlog \in 0..18000000 \div Cardinality(Nodes) /\ Page \in 1..1000000

\* Roughly the bytes that a key and its cell take.
Weight(key) == 64 + Len(key)

RECURSIVE WeightOf(_, _, _)
WeightOf(pairs, first, last) ==
    IF first > last THEN 0
    ELSE IF first = last THEN Weight(pairs[first][1])
    ELSE LET middle == (first + last) \div 2 IN WeightOf(pairs, first, middle) + WeightOf(pairs, middle + 1, last)

RECURSIVE PageEnd(_, _, _)
PageEnd(pairs, end, room) == IF end = Len(pairs) \/ room <= 0 THEN end ELSE PageEnd(pairs, end + 1, room - Weight(pairs[end + 1][1]))

Last(seq, count) == SubSeq(seq, Len(seq) - count + 1, Len(seq))
Except(f, node) == [n \in DOMAIN f \ {node} |-> f[n]]
-----------------------------------------------------------------------------
(* A node's trail is its latest updates, each as [keys, weight, total]. The  *)
(* total runs on from the update before.                                     *)
Extended(trail, more) ==
    LET shift == IF trail = <<>> THEN 0 ELSE trail[Len(trail)].total
        start == more[1].total - more[1].weight
    IN  trail \o [i \in DOMAIN more |-> [more[i] EXCEPT !.total = @ - start + shift]]

\* Searches first..last for the oldest update that the backlog has room for.
RECURSIVE Trimmed(_, _, _)
Trimmed(trail, first, last) ==
    IF first > last THEN SubSeq(trail, first, Len(trail))
    ELSE LET middle == (first + last) \div 2 IN
         IF trail[Len(trail)].total - trail[middle].total + trail[middle].weight <= Backlog
         THEN Trimmed(trail, first, middle - 1) ELSE Trimmed(trail, middle + 1, last)

Remembered(trail, more) == IF more = <<>> THEN trail ELSE Trimmed(Extended(trail, more), 1, Len(trail) + Len(more))

\* How many of each node's updates the peer lacks. Unless it is rejoining it has all its own, whatever an old ask says.
Lacking(clock, peer, ask) == [n \in Nodes |-> IF n = peer /\ ~ask.rejoining THEN 0 ELSE Max(0, clock[n] - ask.clock[n])]

\* generation is that of the node which the copy is for.
NoCopy == [clock |-> Zero, generation |-> 0, pairs |-> <<>>]

(* --mpcal CRDT {

macro report(changes) {
    if (joined = generation) {
        with (all = changes, end = PageEnd(all, 0, Page)) {
            owed := SubSeq(all, end + 1, Len(all));
            consumer[self] := [event |-> "Accept", clock |-> clock, changes |-> SubSeq(all, 1, end), more |-> owed # <<>>]
        }
    }
}

\* Stores the pairs <<key, cell>>, and reports those that change the view.
macro store(pairs) {
    with (changes = Values(SelectSeq(pairs, LAMBDA p : ValueOf(p[1], p[2]) # ValueOf(p[1], CellOf(cells, p[1]))))) {
        cells := Stored(cells, pairs);
        report(changes)
    }
}

macro apply(update, seen) {
    with (number = clock[self] + 1,
          pairs = Pairs([key \in DOMAIN update |-> Updated(key, CellOf(cells, key), update[key], self, number, seen)]),
          weight = Weight("") + WeightOf(pairs, 1, Len(pairs))) {
        clock := [clock EXCEPT ![self] = number];
        trails[self] := Remembered(@, <<[keys |-> DOMAIN update, weight |-> weight, total |-> weight]>>);
        store(pairs)
    }
}

\* Merges another replica's cells for these keys. The two must differ in no other.
macro merge(keys, theirs, theirClock) {
    with (both = Pairs([key \in keys |-> Merge(CellOf(cells, key), clock, CellOf(theirs, key), theirClock)]),
          pairs = SelectSeq(both, LAMBDA p : p[2] # CellOf(cells, p[1]))) {
        clock := Latest(clock, theirClock);
        incoming := [n \in Nodes |-> IF Covers(clock, incoming[n].clock) THEN NoCopy ELSE incoming[n]];
        store(pairs)
    }
}

macro onDelta(m) {
    trails := [n \in Nodes |-> Remembered(trails[n], Last(m.trails[n], Max(0, m.clock[n] - clock[n])))];
    merge(DOMAIN m.cells, m.cells, m.clock)
}

macro onPage(m) {
    with (held = IF incoming[m.from].clock = m.clock THEN incoming[m.from].pairs ELSE <<>>) {
        if (m.after = Len(held)) {
            if (m.more) {
                incoming[m.from] := [clock |-> m.clock, generation |-> generation, pairs |-> held \o m.pairs]
            } else {
                with (theirs = Stored(<<>>, held \o m.pairs)) {
                    \* A copy does not say which keys its updates touched.
                    trails := [n \in Nodes |-> IF m.clock[n] > clock[n] THEN <<>> ELSE trails[n]];
                    merge(DOMAIN cells \cup DOMAIN theirs, theirs, m.clock)
                }
            }
        }
    }
}

macro onAsk(m) {
    asks := (m.from :> m) @@ asks;
    if (Covers(m.clock, outgoing[m.from].clock) \/ outgoing[m.from].generation # m.generation) { outgoing[m.from] := NoCopy };
    \* Half a copy may hold updates that were lost with their node, whose tags it will use again.
    if (m.rejoining) { incoming[m.from] := NoCopy }
}

macro onAnswer(m) {
    if (~Covers(clock, m.clock)) {
        if (m.type = "delta") { onDelta(m) } else { onPage(m) }
    };
    if (joined # generation /\ Covers(clock, m.clock)) { merged := merged \cup {m.from} }
}

macro sendDelta(peer, ask, lacking) {
    with (missed = [n \in Nodes |-> Last(trails[n], lacking[n])],
          keys = UNION {UNION {missed[n][i].keys : i \in DOMAIN missed[n]} : n \in Nodes}) {
        outgoing[peer] := NoCopy;
        network[peer] := [type |-> "delta", from |-> self, generation |-> ask.generation, clock |-> clock, trails |-> missed,
                          cells |-> [key \in keys |-> CellOf(cells, key)]]
    }
}

macro sendPage(peer, ask) {
    if (outgoing[peer].clock = Zero) { outgoing[peer] := [clock |-> clock, generation |-> ask.generation, pairs |-> Pairs(cells)] };
    with (copy = outgoing[peer], after = IF ask.copy = copy.clock THEN ask.held ELSE 0, end = PageEnd(copy.pairs, after, Page)) {
        network[peer] := [type |-> "page", from |-> self, generation |-> ask.generation, clock |-> copy.clock, after |-> after,
                          pairs |-> SubSeq(copy.pairs, after + 1, end), more |-> end < Len(copy.pairs)]
    }
}

(* A node that has lost its data has forgotten which tags it used. Any that  *)
(* still matter are held by a peer, so it takes no update and answers no ask *)
(* until it has merged an answer from every one. It numbers on from there.   *)
archetype Replica(ref consumer[_], ref network[_], ref askAgain[_][_], ref generation, ref joined, ref clock, ref cells)
variables
    trails = [n \in Nodes |-> <<>>],
    asks = <<>>,                         \* by peer: its latest ask, until that is answered
    outgoing = [n \in Nodes |-> NoCopy],
    incoming = [n \in Nodes |-> NoCopy], \* the pages so far
    merged = {},                         \* while it rejoins: the peers whose answers it has merged
    owed = <<>>;                         \* changes that the consumer has yet to be told
{
open:
    report(Values(Pairs(cells)));
serve:
    while (TRUE) {
        either {
            await owed # <<>>;
            report(owed)
        } or {
            await owed = <<>>;
            with (e = consumer[self]) {
                if (e.event = "Close") { goto open } else { apply(e.update, e.seen) }
            }
        } or {
            await owed = <<>>;
            with (m = network[self]) {
                await Assert(joined # generation \/ m.clock[self] <= clock[self],
                             "a peer holds updates that this node made and has lost: its data folder is an old copy; remove it, and use compose --replace");
                if (m.type = "ask") {
                    if (joined = generation) { onAsk(m) }
                } else if (m.generation = generation) {
                    onAnswer(m)
                }
            }
        } or {
            await joined # generation /\ merged = Nodes \ {self};
            joined := generation; merged := {};
            goto open
        } or {
            with (peer \in DOMAIN asks, ask = asks[peer], lacking = Lacking(clock, peer, ask)) {
                await lacking # Zero \/ ask.rejoining;
                asks := Except(asks, peer);
                if (\A n \in Nodes : lacking[n] <= Len(trails[n])) { sendDelta(peer, ask, lacking) } else { sendPage(peer, ask) }
            }
        } or {
            \* Whatever an answer brings changes the timer's subject, so the next ask follows at once.
            with (peer \in (Nodes \ {self}) \ merged, copy = incoming[peer], held = Len(copy.pairs)) {
                await askAgain[peer][IF held = 0 THEN <<[clock EXCEPT ![self] = 0], 0>> ELSE <<copy.clock, held>>];
                network[peer] := [type |-> "ask", from |-> self, generation |-> generation, rejoining |-> joined # generation,
                                  clock |-> clock, copy |-> copy.clock, held |-> held]
            }
        }
    }
}

variables consumer = [n \in Nodes |-> <<>>], network = [n \in Nodes |-> <<>>], askAgain = <<>>;

fair process (replica \in Nodes) == instance Replica(ref consumer[_], ref network[_], ref askAgain[_][_], 0, 0, Zero, <<>>);
} *)
=============================================================================
