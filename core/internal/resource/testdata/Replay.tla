------------------------------- MODULE Replay -------------------------------
(* Replays what the Go resources did against their macros. Unfinished is    *)
(* violated exactly when the macros allow the whole of Trace.               *)
EXTENDS Integers, Sequences, StockBounds, Recorded

(* --mpcal Replay {
archetype Player(ref link[_], ref clients, ref position) {
play:
    while (position <= Len(Trace)) {
        with (e = Trace[position]) {
            await e.node = self;
            if (e.did = "send") { link[e.at] := e.value }
            else if (e.did = "receive") { with (got = link[self]) { await got = e.value } }
            else if (e.did = "take") { with (got = clients) { await got = e.value } }
            else { clients := e.value }
        };
        position := position + 1
    }
}

variables link = [n \in 1..3 |-> <<>>], calls = <<>>, position = 1;

process (player \in 1..3) == instance Player(ref link[_], ref calls, ref position)
    mapping link[_] via FifoLink
    mapping calls via ClientRequests;
} *)

Bodies(i) == {i}

\* Answers holds a pair of a request's body and the reply, for each client that got one.
Answered == \A pair \in Answers : \E i \in DOMAIN calls :
                calls[i].body = pair[1] /\ calls[i].replies # <<>> /\ calls[i].replies[1] = pair[2]

Unfinished == ~(position > Len(Trace) /\ Answered)
=============================================================================
