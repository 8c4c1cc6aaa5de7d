------------------------------- MODULE Models -------------------------------
EXTENDS System

CONSTANTS Senders, Receivers,
          MaxMessages    \* from one sender to one receiver

Bounded(n, e) ==
    CASE e.event = "Send" -> n \in Senders /\ e.peer \in Receivers /\ e.index <= MaxMessages
      [] e.event = "Take" -> n \in Receivers /\ e.peer \in Senders
      [] OTHER -> TRUE

\* A full link loses messages even after faults stop. So Progress assumes that timers and
\* consumers are slow beside the network, and that the runtime takes the arms of an either in turn.
Quiet == faulty \/ \A n \in Nodes : network[n] = <<>>
Patient(n, e) == Bounded(n, e) /\ Quiet

Waiting(inboxes, from, to) == IF from \in DOMAIN inboxes[to] THEN Len(inboxes[to][from]) ELSE 0
InTurn ==
    \A n, peer \in Nodes :
        /\ WF_vars(courier(n) /\ Waiting(network', peer, n) < Waiting(network, peer, n))
        /\ SF_vars(courier(n) /\ outgoing'[n][peer].sent # outgoing[n][peer].sent /\ consumer' = consumer)
=============================================================================
