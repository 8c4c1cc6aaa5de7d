----------------------------- MODULE TotalOrder -----------------------------
(* Every node is handed the same commands in the same order, without gaps.  *)
(* A proposal may be lost, or decided more than once. Indices count         *)
(* commands, not a provider's log slots.                                    *)
EXTENDS Integers, Sequences

CONSTANTS Nodes,
          Commands,    \* for a model of a provider: what its consumers may propose
          Blobs        \* likewise, what they may offer as checkpoints

VARIABLES proposed,    \* every command proposed so far
          decided,     \* the agreed order, as far as any node has been told
          checkpoints, \* <<index, blob>> pairs that consumers have offered
          stream       \* per node: open or not, last index handed over, pending barrier

NoBarrier == -1
Closed == [open |-> FALSE, cursor |-> 0, barrier |-> NoBarrier]

Init == /\ proposed = {}
        /\ decided = <<>>
        /\ checkpoints = {}
        /\ stream = [n \in Nodes |-> Closed]

Version == 1

ConsumerEvents == {"Resume", "Propose", "Barrier", "Checkpoint"}
ProviderEvents == {"Accept", "Reached", "Restore"}

\* By the name of an event's argument: its type on the wire, and the values that a model tries.
Types == [index |-> "integer", cmd |-> "opaque", blob |-> "blob"]
Domains == [index |-> 0..Len(decided) + 1,
            cmd   |-> Commands \cup proposed,
            blob  |-> Blobs \cup {c[2] : c \in checkpoints}]

\* Sent by the link when either end dies.
Close(n) ==
    /\ stream' = [stream EXCEPT ![n] = Closed]
    /\ UNCHANGED <<proposed, decided, checkpoints>>

\* Opens a stream: the consumer holds everything up to index.
Resume(n, index) ==
    /\ ~stream[n].open /\ index <= Len(decided)
    /\ stream' = [stream EXCEPT ![n].open = TRUE, ![n].cursor = index]
    /\ UNCHANGED <<proposed, decided, checkpoints>>

Propose(n, cmd) ==
    /\ stream[n].open
    /\ proposed' = proposed \cup {cmd}
    /\ UNCHANGED <<decided, checkpoints, stream>>

Accept(n, index, cmd) ==
    /\ stream[n].open /\ index = stream[n].cursor + 1
    /\ IF index <= Len(decided)
       THEN cmd = decided[index] /\ UNCHANGED decided
       ELSE cmd \in proposed /\ decided' = Append(decided, cmd)
    /\ stream' = [stream EXCEPT ![n].cursor = index]
    /\ UNCHANGED <<proposed, checkpoints>>

\* Asks to be told once this node has all that is decided now. Reads wait on it.
Barrier(n) ==
    /\ stream[n].open /\ stream[n].barrier = NoBarrier
    /\ stream' = [stream EXCEPT ![n].barrier = Len(decided)]
    /\ UNCHANGED <<proposed, decided, checkpoints>>

Reached(n) ==
    /\ stream[n].open /\ stream[n].barrier \in 0..stream[n].cursor
    /\ stream' = [stream EXCEPT ![n].barrier = NoBarrier]
    /\ UNCHANGED <<proposed, decided, checkpoints>>

\* Lets the provider forget the commands up to index.
Checkpoint(n, index, blob) ==
    /\ stream[n].open /\ index <= stream[n].cursor
    /\ checkpoints' = checkpoints \cup {<<index, blob>>}
    /\ UNCHANGED <<proposed, decided, stream>>

\* Skips a node ahead, to a state that some node offered.
Restore(n, index, blob) ==
    /\ stream[n].open /\ index > stream[n].cursor
    /\ <<index, blob>> \in checkpoints
    /\ stream' = [stream EXCEPT ![n].cursor = index]
    /\ UNCHANGED <<proposed, decided, checkpoints>>
=============================================================================
