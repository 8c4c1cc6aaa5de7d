------------------------------ MODULE Liveness ------------------------------
(* Once faults stop, consumers are served. That needs assumptions on timing. *)
(* These are ours, and they alone keep epochs finite in the models.          *)
EXTENDS Bounds

\* Nodes that take no step once faults have stopped.
Down == {}
Up == Nodes \ Down

Queue(inboxes, from, to) == IF from \in DOMAIN inboxes[to] THEN inboxes[to][from] ELSE <<>>
Receives(n, peer) == Len(Queue(network', peer, n)) < Len(Queue(network, peer, n))
Sends(n, peer) == Len(Queue(network', n, peer)) > Len(Queue(network, n, peer))
TimesOut(n) == pc[n] = "serve" /\ epoch'[n] # epoch[n] /\ chain'[n] = chain[n] /\ network'[n] = network[n]

\* 1. Timers and consumers are slow beside the network.
Quiet == faulty \/ \A n \in Up : network[n] = <<>>

\* 2. The timeout is long enough for a working leader to be heard, and to gather its votes.
Latest == CHOOSE e \in {epoch[n] : n \in Up} : \A n \in Up : epoch[n] <= e
Timely ==
    \/ faulty
    \/ /\ \A n \in Down : UNCHANGED <<pc[n], epoch[n], ballot[n], consumer[n]>> /\ \A peer \in Nodes : ~Sends(n, peer) /\ ~Receives(n, peer)
       /\ \A n \in Up : TimesOut(n) => Leader(Latest) \in Down

\* 3. A consumer proposes a command again only after the last try has come to nothing.
Among(command, list) == \E i \in DOMAIN list : list[i] = command
Pending(command) == \E n \in Up : Among(command, SubSeq(consumer_decided, 1, base[n].index) \o waiting[n] \o ballot[n].commands \o commands[n])
PatientConsumers(n, e) ==
    CASE ~faulty /\ e.event = "Propose" -> Quiet /\ ~Pending(e.cmd)
      [] ~faulty /\ e.event = "Resume"  -> Quiet
      [] OTHER -> BoundedConsumers(n, e)

\* 4. The runtime takes the arms of an either in turn, and timers keep firing.
Begins(n, peer, type) == network[n] = network'[n] /\ Sends(n, peer) /\ Queue(network', n, peer)[1].body.type = type
Tells(n, event) == consumer[n] = <<>> /\ consumer'[n] # <<>> /\ consumer'[n][1].event.event = event
Proposes(n) == leader[n] = n /\ ballot[n] = NoProposal /\ (ballot'[n] # NoProposal \/ TipOf(n)' = epoch[n])

InTurn ==
    \A n \in Up :
        /\ SF_vars(replica(n) /\ Leader(Latest) \in Down /\ TimesOut(n))
        /\ SF_vars(replica(n) /\ Proposes(n))
        /\ SF_vars(replica(n) /\ base'[n] # base[n])
        /\ \A event \in {"Accept", "Reached", "Restore"} : SF_vars(replica(n) /\ Tells(n, event))
        /\ \A peer \in Nodes \ {n} : WF_vars(replica(n) /\ Receives(n, peer))
        /\ \A peer \in Up \ {n}, type \in {"status", "command", "ask", "rejoin"} : SF_vars(replica(n) /\ Begins(n, peer, type))
-----------------------------------------------------------------------------
\* With a node down the contract's Progress cannot be asked, since it wants every node to listen.
SurvivorsFinalise ==
    <>[](\A a, b \in Up : waiting[a] = <<>> /\ chain[a] = chain[b] /\ FinalIndex(base[a], chain[a]) = base[a].index + Len(commands[a]))
=============================================================================
