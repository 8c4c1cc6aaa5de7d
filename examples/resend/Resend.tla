------------------------------- MODULE Resend -------------------------------
(* A reliable FIFO link over a lossy one, by go-back-N. It provides          *)
(* ReliableLink and stores nothing: after a crash, its consumer hands over   *)
(* again what was not released, and says how much it has taken.              *)
EXTENDS Integers, Sequences

CONSTANTS Nodes,
          Window    \* how many messages may be on the way to one peer, or delivered and not taken

ASSUME Window >= 1

Unasked == -1
Max(a, b) == IF a > b THEN a ELSE b

\* For one peer: the packets that it has yet to take, how many of them have been sent, and the last that it took.
NothingOut == [packets |-> <<>>, sent |-> 0, released |-> 0]

\* From one peer: the last message that was delivered, and the last that the consumer took.
NothingIn == [delivered |-> Unasked, taken |-> Unasked]

Released(route, index) ==
    LET rest == SelectSeq(route.packets, LAMBDA p : p.index > index)
    IN  [packets |-> rest, sent |-> Max(0, route.sent - (Len(route.packets) - Len(rest))), released |-> index]

(* --mpcal Resend {
archetype Courier(ref consumer[_], ref network[_], ref silence[_])
variables outgoing = [peer \in Nodes |-> NothingOut],
          incoming = [peer \in Nodes |-> NothingIn];
{
serve:
    while (TRUE) {
        either {
            with (e = consumer[self]) {
                if (e.event = "Close") {
                    outgoing := [peer \in Nodes |-> NothingOut];
                    incoming := [peer \in Nodes |-> NothingIn]
                } else if (e.event = "Send") {
                    if (e.index > outgoing[e.peer].released) {
                        outgoing[e.peer].packets := Append(@, [type |-> "data", from |-> self, index |-> e.index, msg |-> e.msg])
                    }
                } else {
                    incoming[e.peer] := [delivered |-> Max(@.delivered, e.index), taken |-> e.index];
                    if (e.index > 0) { network[e.peer] := [type |-> "ack", from |-> self, index |-> e.index] }
                }
            }
        } or {
            with (p = network[self], seen = incoming[p.from]) {
                if (p.type = "ack") {
                    if (p.index > outgoing[p.from].released) {
                        outgoing[p.from] := Released(@, p.index);
                        consumer[self] := [event |-> "Release", peer |-> p.from, index |-> p.index]
                    }
                } else if (p.index = seen.delivered + 1) {
                    incoming[p.from].delivered := p.index;
                    consumer[self] := [event |-> "Deliver", peer |-> p.from, index |-> p.index, msg |-> p.msg]
                } else if (p.index <= seen.taken) {
                    \* The sender has missed the acknowledgement, or forgotten it.
                    network[p.from] := [type |-> "ack", from |-> self, index |-> seen.taken]
                }
            }
        } or {
            with (peer \in Nodes, route = outgoing[peer]) {
                await route.sent < Len(route.packets) /\ route.sent < Window;
                network[peer] := route.packets[route.sent + 1];
                outgoing[peer].sent := route.sent + 1;
                silence[peer] := TRUE
            }
        } or {
            with (peer \in {n \in Nodes : outgoing[n].sent > 0}) {
                await silence[peer];
                outgoing[peer].sent := 0
            }
        }
    }
}

variables consumer = [n \in Nodes |-> <<>>], network = [n \in Nodes |-> <<>>];

fair process (courier \in Nodes) == instance Courier(ref consumer[_], ref network[_], [n \in Nodes |-> FALSE]);
} *)
=============================================================================
