------------------------------ MODULE Liveness ------------------------------
(* Once faults stop, every update reaches every node. Nothing is assumed of *)
(* timing: only that the runtime takes the arms of an either in turn, and   *)
(* that timers keep firing.                                                 *)
EXTENDS Bounds

Step(n) == Settled /\ replica(n) /\ Permitted
Crosses(n, sent) == consumer'[n] # <<>> /\ consumer'[n][1].sent = sent

TurnsWith(n, peer) ==
    /\ SF_vars(Step(n) /\ Asks(n, peer))
    /\ SF_vars(Step(peer) /\ Sends(peer, n) /\ asks'[peer] # asks[peer])

Reading(n) ==
    /\ WF_vars(Step(n) /\ (pc[n] = "open" \/ owed'[n] # owed[n]) /\ Crosses(n, TRUE))
    /\ \A peer \in Nodes \ {n} : SF_vars(Step(n) /\ Len(Queue(peer, n)') < Len(Queue(peer, n)))

InTurn == \A n \in Nodes : Reading(n) /\ \A peer \in Nodes \ {n} : TurnsWith(n, peer)

RejoinsInTurn == InTurn /\ \A n \in Nodes : WF_vars(Step(n) /\ joined'[n] # joined[n])

EveryNodeRejoins == <>[](joined = generation)
EventuallyConverged == <>[](\A a, b \in Nodes : cells[a] = cells[b])
-----------------------------------------------------------------------------
(* Rounds. In each, every node adds 1 to a counter, and adds or removes the *)
(* member that its neighbours remove or add. It starts the next only when   *)
(* it has seen everyone's update. The nodes are numbers, and each asks only *)
(* the next, so that an update has to be passed on all the way round.       *)
Rounds == MaxUpdates \div Cardinality(Nodes)
After(round) == [n \in Nodes |-> round]

InRounds(n, e) ==
    IF e.event = "Close" THEN MayClose
    ELSE LET done == Len(consumer_history[n]) IN done < Rounds /\ e.seen = After(done) /\ e.update.x = ((n + done) % 2 = 0)

Neighbour(n) == (n % Cardinality(Nodes)) + 1

InARing == BoundedTraffic /\ \A n, peer \in Nodes : Asks(n, peer) => peer = Neighbour(n)

RingInTurn ==
    \A n \in Nodes :
        /\ Reading(n) /\ TurnsWith(n, Neighbour(n))
        /\ SF_vars(Step(n) /\ Crosses(n, FALSE) /\ consumer'[n][1].event.event = "Propose")

\* Where links lose nothing, each step makes headway. So one condition will do, which is far cheaper to check.
Never == FALSE
NoRest == WF_systemVars(ModuleStep)

EveryNodeFinishesItsRounds == <>[](\A n \in Nodes : clock[n] = After(Rounds) /\ Shares(CellOf(cells[n], "c")) = After(Rounds))
=============================================================================
