---------------------------- MODULE ReliableLink ----------------------------
(* Each node is handed each peer's messages in order, with no gap and no    *)
(* duplicate. The consumers keep what must survive a crash: a sender holds  *)
(* a message until it is released, and a receiver how many it has taken.    *)
(* Each pair of nodes numbers its messages from 1. A message holds at most  *)
(* 60,000 bytes. The resource reliable-link is a consumer of this contract. *)
EXTENDS Integers, Sequences

CONSTANTS Nodes,
          Messages    \* for a model of a provider: what its consumers may send

VARIABLES route,      \* by sender and receiver: all that was sent, and how far each stage has ever got
          stream      \* by node and peer: the same for this stream alone

Shut == -1
Fresh == [handed |-> 0, released |-> 0, cursor |-> Shut]
Larger(a, b) == IF a > b THEN a ELSE b

Init == /\ route = [s \in Nodes |-> [r \in Nodes |-> [sent |-> <<>>, delivered |-> 0, taken |-> 0, released |-> 0]]]
        /\ stream = [n \in Nodes |-> [peer \in Nodes |-> Fresh]]

Version == 1

ConsumerEvents == {"Send", "Take"}
ProviderEvents == {"Deliver", "Release"}

Routes == {route[s][r] : s \in Nodes, r \in Nodes}
Types == [peer |-> "integer", index |-> "integer", msg |-> "opaque"]
Domains == [peer  |-> Nodes,
            index |-> UNION {0..Len(r.sent) + 1 : r \in Routes},
            msg   |-> Messages \cup UNION {{r.sent[i] : i \in DOMAIN r.sent} : r \in Routes}]

Close(n) ==
    /\ stream' = [stream EXCEPT ![n] = [peer \in Nodes |-> Fresh]]
    /\ UNCHANGED route

\* Hands over the next message for peer. A new stream starts again, but may skip what has been released.
Send(n, peer, index, msg) ==
    LET r == route[n][peer] IN
    /\ peer \in Nodes
    /\ index \in stream[n][peer].handed + 1..Larger(stream[n][peer].handed, r.released) + 1
    /\ IF index <= Len(r.sent)
       THEN msg = r.sent[index] /\ UNCHANGED route
       ELSE route' = [route EXCEPT ![n][peer].sent = Append(@, msg)]
    /\ stream' = [stream EXCEPT ![n][peer].handed = index]

\* The consumer will never need peer's messages up to index again. The first on a stream asks for those after it.
Take(n, peer, index) ==
    LET r == route[peer][n]
        cursor == stream[n][peer].cursor IN
    /\ peer \in Nodes
    /\ index \in r.taken..IF cursor = Shut THEN r.delivered ELSE cursor
    /\ route' = [route EXCEPT ![peer][n].taken = index]
    /\ stream' = [stream EXCEPT ![n][peer].cursor = Larger(@, index)]

Deliver(n, peer, index, msg) ==
    /\ peer \in Nodes
    /\ index = stream[n][peer].cursor + 1
    /\ index \in DOMAIN route[peer][n].sent
    /\ msg = route[peer][n].sent[index]
    /\ route' = [route EXCEPT ![peer][n].delivered = Larger(@, index)]
    /\ stream' = [stream EXCEPT ![n][peer].cursor = index]

\* Lets the consumer forget its messages for peer, up to index.
Release(n, peer, index) ==
    /\ peer \in Nodes
    /\ index \in stream[n][peer].released + 1..route[n][peer].taken
    /\ route' = [route EXCEPT ![n][peer].released = Larger(@, index)]
    /\ stream' = [stream EXCEPT ![n][peer].released = index]

\* For ReliableLink.cfg.
Small == \A s, r \in Nodes : IF <<s, r>> = <<1, 2>> THEN Len(route[s][r].sent) <= 2
                             ELSE route[s][r].sent = <<>> /\ stream[r][s].cursor = Shut
-----------------------------------------------------------------------------
(* What a provider promises once faults stop. It may wait for a receiver to *)
(* take what it has delivered, before it delivers more.                     *)
Awaited(s, r) == stream[r][s].cursor = route[s][r].taken /\ stream[r][s].cursor < stream[s][r].handed
Held(s, r) == /\ stream[r][s].cursor # Shut
              /\ stream[s][r].released < stream[s][r].handed
              /\ stream[s][r].handed <= route[s][r].taken

MessagesArrive == \A s, r \in Nodes : []<>~Awaited(s, r)
TakenIsReleased == \A s, r \in Nodes : []<>~Held(s, r)

Progress(sending) == MessagesArrive /\ TakenIsReleased

\* No model may hold back such an event for good, or a provider could keep Progress by doing nothing.
Urgent(n, e) == e.event = "Take" /\ stream[e.peer][n].handed > 0
-----------------------------------------------------------------------------
(* What one node can see of a stream. The host runs this on every link.     *)
LocalInit == [peer \in Nodes |-> Fresh]

LocalAllows(s, e) ==
    /\ e.peer \in Nodes
    /\ e.event = "Send" => e.index > s[e.peer].handed
    /\ e.event = "Take" => e.index >= 0 /\ (s[e.peer].cursor = Shut \/ e.index <= s[e.peer].cursor)
    /\ e.event = "Deliver" => s[e.peer].cursor # Shut /\ e.index = s[e.peer].cursor + 1
    /\ e.event = "Release" => e.index > s[e.peer].released

LocalNext(s, e) ==
    CASE e.event = "Send" -> [s EXCEPT ![e.peer].handed = e.index]
      [] e.event = "Release" -> [s EXCEPT ![e.peer].released = e.index]
      [] OTHER -> [s EXCEPT ![e.peer].cursor = Larger(@, e.index)]
=============================================================================
