------------------------------- MODULE System -------------------------------
(* For TLC, what `check` generates around Raft when no node crashes, since  *)
(* `translate` does not write it. The benchmark fails unless TLC finds as   *)
(* many states here as `check` finds in the module.                         *)
EXTENDS Raft

CONSTANTS Commands, Blobs, MayArrive(_, _)
VARIABLES consumer_proposed, consumer_decided, consumer_checkpoints, consumer_stream

faulty == TRUE
contractVars == <<consumer_proposed, consumer_decided, consumer_checkpoints, consumer_stream>>
Order == INSTANCE TotalOrder WITH proposed <- consumer_proposed, decided <- consumer_decided,
                                  checkpoints <- consumer_checkpoints, stream <- consumer_stream

Happens(n, e) ==
    \/ e.event = "Close" /\ Order!Close(n)
    \/ e.event = "Resume" /\ Order!Resume(n, e.index)
    \/ e.event = "Propose" /\ Order!Propose(n, e.cmd)
    \/ e.event = "Barrier" /\ Order!Barrier(n)
    \/ e.event = "Checkpoint" /\ Order!Checkpoint(n, e.index, e.blob)
    \/ e.event = "Accept" /\ Order!Accept(n, e.index, e.cmd)
    \/ e.event = "Reached" /\ Order!Reached(n)
    \/ e.event = "Restore" /\ Order!Restore(n, e.index, e.blob)

Offers ==
    [event : {"Close", "Barrier"}] \cup [event : {"Resume"}, index : Order!Domains.index]
        \cup [event : {"Propose"}, cmd : Order!Domains.cmd]
        \cup [event : {"Checkpoint"}, index : Order!Domains.index, blob : Order!Domains.blob]

Arrivals(n) == {e \in Offers : MayArrive(n, e) /\ ENABLED Happens(n, e)}

KeepsContract == \A n \in Nodes : consumer[n] # <<>> /\ Head(consumer[n]).sent => ENABLED Happens(n, Head(consumer[n]).event)

Cross(n) ==
    /\ consumer[n] # <<>> /\ Happens(n, Head(consumer[n]).event)
    /\ consumer' = [consumer EXCEPT ![n] = Tail(@)]
    /\ UNCHANGED <<pc, network, snapshots, electionTimer, campaignTimer, heartbeat, askAgain, patience, generation,
                   term, votedFor, log, base, boots, joined, floor, role, leader, votes, commit, sent, match,
                   cursor, scanned, offer, barriers, confirmed, target>>

SystemInit == Init /\ Order!Init
SystemNext ==
    \/ (\A n \in Nodes : consumer[n] = <<>>) /\ Next /\ UNCHANGED contractVars
    \/ \E n \in Nodes : Cross(n)
=============================================================================
