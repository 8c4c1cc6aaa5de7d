------------------------------ MODULE Liveness ------------------------------
(* Once faults stop, a leader is elected for good, and consumers are served. *)
(* No consensus protocol can promise that without assumptions on timing.     *)
(* These are ours, and they alone keep terms and logs finite in the models.  *)
EXTENDS Bounds

\* 1. Timers and consumers are slow beside the network.
Quiet == faulty \/ \A n \in Nodes : network[n] = <<>>

\* 2. Election timeouts are long enough for a working leader to be heard, and a winnable election to be won.
WouldBack(voter, n) ==
    \/ term[voter] = term[n] /\ votedFor[voter] = n
    \/ (term[voter] < term[n] \/ votedFor[voter] = None) /\ voter \in Voters /\ Covers(n, voter)
Hopeful(n) ==
    /\ role[n] \in {"candidate", "leader"}
    /\ \A other \in Nodes : term[other] <= term[n]
    /\ role[n] = "leader" \/ IsQuorum({voter \in Nodes : WouldBack(voter, n)})
Hopeless == \A n \in Nodes : ~Hopeful(n)
TimesOut(n) ==
    \/ role[n] # "probing" /\ role'[n] = "probing"
    \/ role'[n] = "follower" /\ leader[n] # None /\ leader'[n] = None /\ network' = network
Timely == faulty \/ Hopeless \/ \A n \in Nodes : ~TimesOut(n)

\* 3. A consumer proposes a command again only after the last try has come to nothing.
Pending(command) ==
    \E n \in Leaders :
        \/ \E i \in DOMAIN log[n] : log[n][i].cmd = command
        \/ \E i \in 1..base[n].index : consumer_decided[i] = command
PatientConsumers(n, e) ==
    CASE ~faulty /\ e.event = "Propose" -> Quiet /\ ~Pending(e.cmd)
      [] ~faulty /\ e.event = "Resume"  -> Quiet
      [] OTHER -> BoundedConsumers(n, e)

\* 4. The runtime takes the arms of an either in turn, and timers keep firing.
Queue(inboxes, from, to) == IF from \in DOMAIN inboxes[to] THEN inboxes[to][from] ELSE <<>>
Receives(n, peer) == Len(Queue(network', peer, n)) < Len(Queue(network, peer, n))
Sends(n, peer, types) == Queue(network, n, peer) = <<>> /\ \E m \in {Queue(network', n, peer)} : m # <<>> /\ m[1].type \in types
Reaches(n) == consumer[n] = <<>> /\ consumer'[n] # <<>> /\ consumer'[n][1].event.event = "Reached"
Orphaned(n) == \A other \in Leaders : term[other] < term[n]

InTurn ==
    \A n \in Nodes :
        /\ SF_vars(Hopeless /\ Orphaned(n) /\ server(n) /\ TimesOut(n))
        /\ SF_vars(server(n) /\ scanned'[n] > scanned[n] /\ cursor[n] # Unknown)
        /\ SF_vars(server(n) /\ Reaches(n))
        /\ SF_vars(server(n) /\ cursor[n] # Unknown /\ cursor'[n] > cursor[n])
        /\ SF_vars(server(n) /\ base'[n] # base[n])
        /\ \A peer \in Nodes \ {n} :
            /\ WF_vars(server(n) /\ Receives(n, peer))
            /\ SF_vars(server(n) /\ Sends(n, peer, {"append", "canvass", "rejoin"}))
            /\ SF_vars(server(n) /\ Sends(n, peer, {"ask"}))
-----------------------------------------------------------------------------
EventuallyLed == <>[](\E n \in Leaders : \A other \in Nodes : leader[other] = n /\ term[other] = term[n])
=============================================================================
