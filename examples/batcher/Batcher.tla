------------------------------- MODULE Batcher -------------------------------
(* Provides TotalOrder above, and requires it below, where one command is a  *)
(* batch of those from above. One batch is in flight at a time, so the next  *)
(* grows while the provider works.                                           *)
(*                                                                           *)
(* It does not compact: it keeps every command, and offers no checkpoint, so *)
(* the provider below keeps every batch. Nor can its node be replaced.       *)
EXTENDS Integers, Sequences

CONSTANTS Nodes,
          Batch   \* commands in one batch

ASSUME Batch >= 1

Unknown == -1
NoBatch == [node |-> 0, serial |-> 0, commands |-> <<>>]
Has(sequence, item) == \E i \in DOMAIN sequence : sequence[i] = item

(* --mpcal Batcher {

\* A Checkpoint only allows the log to be cut, and this module keeps all of it.
macro fromAbove(e) {
    if (e.event = "Propose" /\ ~Has(waiting, e.cmd) /\ ~Has(flying.commands, e.cmd)) {
        waiting := Append(waiting, e.cmd)
    } else if (e.event = "Barrier") {
        barrier := "wanted"
    } else if (e.event = "Resume") {
        cursor := e.index
    } else if (e.event = "Close") {
        cursor := Unknown; barrier := "none"; target := Unknown
    }
}

macro fromBelow(e) {
    if (e.event = "Accept") {
        batches := e.index;
        log := log \o e.cmd.commands;
        if (e.cmd = flying) { flying := NoBatch }
    } else if (e.event = "Reached") {
        asking := FALSE;
        if (barrier = "asked") { barrier := "none"; target := Len(log) }
    } else {
        assert e.event = "Close";
        asking := FALSE;
        if (barrier = "asked") { barrier := "wanted" };
        below[self] := [event |-> "Resume", index |-> batches]
    }
}

archetype Batching(ref above[_], ref below[_], ref retry[_], ref log, ref batches, ref serial)
variables
    waiting = <<>>,
    flying = NoBatch,
    cursor = Unknown,   \* the last index that the consumer has, while its stream is open
    barrier = "none",   \* the consumer's: "wanted", then "asked" below
    target = Unknown,   \* and then what the consumer must have for it to be reached
    asking = FALSE;     \* a barrier is pending below, perhaps for a stream that has closed since
{
boot:
    below[self] := [event |-> "Resume", index |-> batches];
serve:
    while (TRUE) {
        either {
            with (e = above[self]) { fromAbove(e) }
        } or {
            with (e = below[self]) { fromBelow(e) }
        } or {
            \* A command that was decided once need never be decided again, so no two batches may be equal.
            await flying = NoBatch /\ waiting # <<>>;
            with (count = IF Len(waiting) < Batch THEN Len(waiting) ELSE Batch) {
                serial := serial + 1;
                flying := [node |-> self, serial |-> serial, commands |-> SubSeq(waiting, 1, count)];
                waiting := SubSeq(waiting, count + 1, Len(waiting))
            }
        } or {
            await flying # NoBatch;
            await retry[serial];
            below[self] := [event |-> "Propose", cmd |-> flying]
        } or {
            await cursor # Unknown /\ cursor < Len(log);
            cursor := cursor + 1;
            above[self] := [event |-> "Accept", index |-> cursor, cmd |-> log[cursor]]
        } or {
            await barrier = "wanted" /\ ~asking;
            barrier := "asked"; asking := TRUE;
            below[self] := [event |-> "Barrier"]
        } or {
            await target # Unknown /\ target <= cursor;
            target := Unknown;
            above[self] := [event |-> "Reached"]
        }
    }
}

variables above = [n \in Nodes |-> <<>>], below = [n \in Nodes |-> <<>>], retry = <<>>;

fair process (batcher \in Nodes) == instance Batching(ref above[_], ref below[_], ref retry[_], <<>>, 0, 0);
} *)
=============================================================================
