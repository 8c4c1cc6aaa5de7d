----------------------------- MODULE TotalOrder -----------------------------
(* Every node is handed the same commands in the same order, without gaps.  *)
(* A proposal may be lost, or decided more than once. Indices count         *)
(* commands, not a provider's log slots.                                    *)
EXTENDS Integers, Sequences, FiniteSets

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

\* For TotalOrder.cfg.
Small == /\ Len(decided) <= 2
         /\ Cardinality(checkpoints) + Cardinality({n \in Nodes : stream[n].barrier # NoBarrier}) <= 1

\* Sent by the link when either end dies.
Close(n) ==
    /\ stream' = [stream EXCEPT ![n] = Closed]
    /\ UNCHANGED <<proposed, decided, checkpoints>>

\* Opens a stream: the consumer holds everything up to index.
Resume(n, index) ==
    /\ ~stream[n].open /\ index \in 0..Len(decided)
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
    /\ stream[n].open /\ index \in 0..stream[n].cursor
    /\ checkpoints' = checkpoints \cup {<<index, blob>>}
    /\ UNCHANGED <<proposed, decided, stream>>

\* Skips a node ahead, to a state that some node offered.
Restore(n, index, blob) ==
    /\ stream[n].open /\ index > stream[n].cursor
    /\ <<index, blob>> \in checkpoints
    /\ stream' = [stream EXCEPT ![n].cursor = index]
    /\ UNCHANGED <<proposed, decided, checkpoints>>
-----------------------------------------------------------------------------
IsDecided(cmd) == \E i \in DOMAIN decided : decided[i] = cmd
QuorumOpen == 2 * Cardinality({n \in Nodes : stream[n].open}) > Cardinality(Nodes)

(* What a provider promises once faults stop. sending is the set of events  *)
(* that are on their way. Proposing again changes no variable, so only      *)
(* sending can tell a consumer that insists from one that has given up.     *)
(* A model has finitely many commands, so these formulas say that each one  *)
(* that is proposed again and again is decided, and is handed to everyone.  *)
RepeatedIsDecided(sending) == <>[](\A e \in sending : e.event = "Propose" => IsDecided(e.cmd))
BarriersAreReached == \A n \in Nodes : []<>(stream[n].barrier = NoBarrier)
StreamsCatchUp == \A n \in Nodes : []<>(stream[n].open => stream[n].cursor = Len(decided))

Progress(sending) == <>[]QuorumOpen => RepeatedIsDecided(sending) /\ BarriersAreReached /\ StreamsCatchUp

\* No model may hold back such an event for good, or a provider could keep Progress by doing nothing.
Urgent(n, e) == e.event = "Resume" \/ (e.event = "Propose" /\ ~IsDecided(e.cmd))
-----------------------------------------------------------------------------
(* What one node can see of a stream. The host runs this on every link.     *)
LocalInit == [open |-> FALSE, cursor |-> 0, barrier |-> FALSE]

LocalAllows(s, e) ==
    /\ s.open = (e.event # "Resume")
    /\ e.event = "Resume" => e.index >= 0
    /\ e.event = "Accept" => e.index = s.cursor + 1
    /\ e.event = "Barrier" => ~s.barrier
    /\ e.event = "Reached" => s.barrier
    /\ e.event = "Checkpoint" => e.index \in 0..s.cursor
    /\ e.event = "Restore" => e.index > s.cursor

LocalNext(s, e) ==
    CASE e.event \in {"Resume", "Accept", "Restore"} -> [s EXCEPT !.open = TRUE, !.cursor = e.index]
      [] e.event \in {"Barrier", "Reached"} -> [s EXCEPT !.barrier = ~@]
      [] OTHER -> s
=============================================================================
