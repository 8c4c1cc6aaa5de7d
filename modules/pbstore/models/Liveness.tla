------------------------------ MODULE Liveness ------------------------------
(* Once faults stop, one node leads for good and consumers are served.      *)
(* Nothing here is a timeout: the assumptions only keep the models finite.  *)
EXTENDS Bounds

\* 1. Timers and consumers are slow beside the network.
Quiet == faulty \/ \A n \in Up : network[n] = <<>>

\* 2. A consumer proposes a command again only after the last try has come to nothing.
Pending(command) ==
    \E n \in In({"leader"}) :
        \/ \E i \in DOMAIN log[n] : log[n][i].cmd = command
        \/ \E i \in 1..base[n].index : consumer_decided[i] = command
PatientConsumers(n, e) ==
    CASE ~faulty /\ e.event = "Propose" -> Quiet /\ ~Pending(e.cmd)
      [] ~faulty /\ e.event = "Resume"  -> Quiet
      [] OTHER -> BoundedConsumers(n, e)

\* 3. The runtime takes the arms of an either in turn, timers keep firing, and each death is confirmed in the end.
Queue(inboxes, from, to) == IF from \in DOMAIN inboxes[to] THEN inboxes[to][from] ELSE <<>>
Receives(n, peer) == Len(Queue(network', peer, n)) < Len(Queue(network, peer, n))
Sends(n, peer, type) == Queue(network, n, peer) = <<>> /\ \E m \in {Queue(network', n, peer)} : m # <<>> /\ m[1].type = type
Tells(n, event) == consumer[n] = <<>> /\ consumer'[n] # <<>> /\ consumer'[n][1].event.event = event
Mourns(n) == network' = network /\ (line'[n] # line[n] \/ passed'[n] # passed[n])

InTurn ==
    \A n \in Nodes :
        /\ WF_vars(server(n) /\ pc[n] = "serve" /\ Mourns(n))
        /\ WF_vars(server(n) /\ Tells(n, "Accept"))
        /\ WF_vars(server(n) /\ Tells(n, "Reached"))
        /\ WF_vars(server(n) /\ Tells(n, "Restore"))
        /\ SF_vars(server(n) /\ base'[n] # base[n])
        /\ \A peer \in Nodes \ {n} :
            /\ WF_vars(server(n) /\ pc[n] = "serve" /\ Receives(n, peer))
            /\ SF_vars(server(n) /\ Sends(n, peer, "append"))
            /\ SF_vars(server(n) /\ Sends(n, peer, "ask"))

\* For MayStep: whoever is down when faults stop stays down.
StayDown == faulty \/ \A n \in Down : pc'[n] = "boot"

\* A constraint: a node is replaced while another can serve. Otherwise it may have been the last to, and all wait.
OthersServe == faulty /\ Wipes > 0 => Primaries \cup In({"backup"}) # {}
-----------------------------------------------------------------------------
Led == \E p \in In({"leader"}) : members[p] = Up /\ \A n \in Up : leader[n] = p /\ (n # p => role[n] = "backup" /\ commit[n] = Last(p))

EventuallyLed == <>[]Led

\* One backup is enough, however many nodes stay down.
SurvivorsAreLed == [](~faulty /\ In({"leader", "backup"}) # {} => <>[]Led)
=============================================================================
