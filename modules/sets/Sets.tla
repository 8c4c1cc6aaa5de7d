-------------------------------- MODULE Sets --------------------------------
(* Sets and counters over any provider of MergedView. It stores nothing: the *)
(* provider reports the whole view on each new stream.                       *)
(*                                                                           *)
(* Reads are answered from the view. The writes that are waiting become one  *)
(* update, and are answered once the view holds it, which makes it durable.  *)
(*                                                                           *)
(* A request is [writes, size, commands], and its reply has a result for     *)
(* each command. Commands describes both.                                    *)
EXTENDS Commands

CONSTANT BatchBytes   \* a batch is full once its requests reach this size

\* The upper bound keeps an update within what a port carries.
ASSUME BatchBytes \in 1..2000000 /\ MaxCount >= 0

Idle == [state |-> "idle", seen |-> <<>>, update |-> <<>>, replies |-> <<>>]

\* Executes the requests after those that have replies, until the batch is full.
RECURSIVE Batched(_, _, _, _, _)
Batched(work, replies, requests, room, node) ==
    IF Len(replies) = Len(requests) \/ room <= 0 THEN [update |-> work.update, replies |-> replies]
    ELSE LET request == requests[Len(replies) + 1]
             done == ExecutedFrom([work EXCEPT !.results = <<>>], request.body.commands, 1, node)
         IN  Batched(done, Append(replies, [id |-> request.id, body |-> done.results]), requests, room - request.body.size, node)

Batch(view, requests, node) == Batched(Begun(view), <<>>, requests, BatchBytes, node)

Rest(requests, batch) == SubSeq(requests, Len(batch.replies) + 1, Len(requests))

(* --mpcal Sets {

archetype Server(ref clients, ref replica[_])
variables
    view = <<>>,
    clock = <<>>,
    whole = FALSE,    \* the view has all the changes for its clock
    reads = <<>>,
    writes = <<>>,
    pending = Idle;   \* the one update that the view does not hold yet
{
serve:
    while (TRUE) {
        either {
            with (requests = clients) {
                reads := reads \o SelectSeq(requests, LAMBDA r : ~r.body.writes);
                writes := writes \o SelectSeq(requests, LAMBDA r : r.body.writes)
            }
        } or {
            with (e = replica[self]) {
                if (e.event = "Close") {
                    view := <<>>;
                    whole := FALSE;
                    \* The next stream's first clock will say whether it was lost.
                    if (pending.state = "sent") { pending.state := "unsent" }
                } else {
                    view := Changed(view, e.changes);
                    clock := e.clock;
                    whole := ~e.more;
                    if (pending.state # "idle" /\ clock[self] > pending.seen[self]) {
                        clients := pending.replies;
                        pending := Idle
                    }
                }
            }
        } or {
            await whole /\ reads # <<>>;
            with (batch = Batch(view, reads, self)) {
                reads := Rest(reads, batch);
                clients := batch.replies
            }
        } or {
            await whole /\ writes # <<>> /\ pending.state = "idle";
            with (batch = Batch(view, writes, self)) {
                writes := Rest(writes, batch);
                if (batch.update = <<>>) {
                    clients := batch.replies
                } else {
                    pending := [state |-> "unsent", seen |-> clock, update |-> batch.update, replies |-> batch.replies]
                }
            }
        } or {
            await whole /\ pending.state = "unsent";
            pending.state := "sent";
            replica[self] := [event |-> "Propose", seen |-> pending.seen, update |-> pending.update]
        }
    }
}

variables clients = <<>>, replica = [n \in Nodes |-> <<>>];

fair process (server \in Nodes) == instance Server(ref clients, ref replica[_]);
} *)
=============================================================================
