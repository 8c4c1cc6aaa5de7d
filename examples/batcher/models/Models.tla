------------------------------- MODULE Models -------------------------------
(* The batcher has no property of its own: it owes only the contract above. *)
EXTENDS System, FiniteSets

CONSTANTS MaxDuplicates,  \* batches that the provider decides again
          MayClose        \* whether a stream may close while its node runs

DecidedBelow == {below_decided[i] : i \in DOMAIN below_decided}

\* Once faults stop a consumer insists on a command, but only until a batch with it is decided.
BoundedConsumer(n, e) ==
    CASE e.event = "Propose" -> IF faulty THEN e.cmd \notin above_proposed ELSE \A b \in DecidedBelow : ~Has(b.commands, e.cmd)
      [] e.event = "Checkpoint" -> above_checkpoints = {} /\ e.index = 0
      [] e.event = "Close" -> MayClose
      [] OTHER -> TRUE

BoundedProvider(n, e) ==
    CASE e.event = "Accept" /\ e.index > Len(below_decided) /\ e.cmd \in DecidedBelow ->
            Len(below_decided) - Cardinality(DecidedBelow) < MaxDuplicates
      [] e.event = "Close" -> MayClose
      [] OTHER -> TRUE

\* The runtime takes the arms of an either in turn, and timers keep firing.
Sends(port, after, name) == port = <<>> /\ after # <<>> /\ after[1].sent /\ after[1].event.event = name
InTurn ==
    \A n \in Nodes :
        /\ SF_vars(batcher(n) /\ serial'[n] # serial[n])
        /\ \A name \in {"Propose", "Barrier"} : SF_vars(batcher(n) /\ Sends(below[n], below'[n], name))
        /\ \A name \in {"Accept", "Reached"} : SF_vars(batcher(n) /\ Sends(above[n], above'[n], name))

\* For _POSSIBLE: the bounds must leave room for a real batch.
Batched == \E b \in DecidedBelow : Len(b.commands) > 1
=============================================================================
