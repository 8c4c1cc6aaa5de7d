-------------------------------- MODULE Lock --------------------------------
(* A replicated lock service over any provider of TotalOrder.                *)
(*                                                                           *)
(* The table changes only by decided commands. A node has one batch in       *)
(* flight, which keeps its requests in the order in which they came, and     *)
(* repeats it until it is accepted. So a node's latest batch is enough to    *)
(* know any duplicate.                                                       *)
(*                                                                           *)
(* No clock is shared. Each node counts a lease down from when it applied    *)
(* the last renewal, which is after the client sent it, and then proposes    *)
(* that it expire. A client that counts from sending is never the later one. *)
(*                                                                           *)
(* A request is an operation of Claims, or [kind |-> "list", lock], or       *)
(* [kind |-> "watch", claim], whose reply waits until that claim is granted, *)
(* renewed or gone.                                                          *)
EXTENDS Claims

CONSTANTS Nodes,
          Cluster,   \* tells this cluster's proposals from those of one whose data it took over
          Batch      \* requests in one batch

ASSUME Batch >= 1

Idle == [counter |-> 0, requests |-> <<>>, overdue |-> {}]
NoneDecided == <<>>

OfKinds(requests, kinds) == SelectSeq(requests, LAMBDA r : r.body.kind \in kinds)

BatchID(node, generation, incarnation, counter) ==
    [cluster |-> Cluster, node |-> node, generation |-> generation, incarnation |-> incarnation, counter |-> counter]

IsNew(id, latest) ==
    id.node \in DOMAIN latest =>
        LET last == latest[id.node]
        IN  \/ id.cluster # last.cluster
            \/ id.generation > last.generation
            \/ id.generation = last.generation /\ id.incarnation > last.incarnation
            \/ id.generation = last.generation /\ id.incarnation = last.incarnation /\ id.counter > last.counter

\* The first tick may come at once, so it does not count.
Ticks(claim) == claim.ttl + 1

Overdue(t, left) == {[claim |-> name, stamp |-> t.claims[name].stamp] : name \in {c \in DOMAIN left : left[c] = 0}}

\* Of watches: those that go on as the table turns from old to new, and the replies to the others.
GoesOn(watch, old, new) == IsWaiting(new, watch.body.claim) /\ new.claims[watch.body.claim].stamp <= old.stamp
Unanswered(watches, old, new) == SelectSeq(watches, LAMBDA w : GoesOn(w, old, new))
News(watches, old, new) ==
    LET over == SelectSeq(watches, LAMBDA w : ~GoesOn(w, old, new))
    IN  [i \in DOMAIN over |-> [id |-> over[i].id, body |-> Standing(new, over[i].body.claim)]]

(* --mpcal Lock {

macro resume() {
    order[self] := [event |-> "Resume", index |-> applied]
}

\* Follows the table from old to new, and sends the replies to some requests with the news for watches.
macro follow(old, new, replies) {
    left := [name \in DOMAIN new.claims |-> IF new.claims[name].stamp > old.stamp THEN Ticks(new.claims[name]) ELSE left[name]];
    clients := replies \o News(watches, old, new);
    watches := Unanswered(watches, old, new)
}

\* If this node's batch took effect within the snapshot, there is no telling what its requests would have heard.
macro restore(blob) {
    with (before = table) {
        snapshot := blob;
        with (skipped = (batch # Idle /\ ~IsNew(BatchID(self, generation, incarnation, batch.counter), latest)),
              unheard = IF skipped THEN batch.requests ELSE <<>>) {
            follow(before, table, [i \in DOMAIN unheard |-> [id |-> unheard[i].id, body |-> Reply("lost")]]);
            if (skipped) { batch := Idle }
        }
    }
}

macro apply(cmd) {
    with (old = table, done = ExecuteAll(old, cmd.ops, <<>>), new = Expired(done.table, cmd.overdue),
          mine = (cmd.id = BatchID(self, generation, incarnation, batch.counter)),
          asked = IF mine THEN batch.requests ELSE <<>>) {
        table := new;
        latest := (cmd.id.node :> cmd.id) @@ latest;
        follow(old, new, [i \in DOMAIN asked |-> [id |-> asked[i].id, body |-> done.replies[i]]]);
        if (mine) { batch := Idle }
    }
}

archetype Keeper(ref clients, ref order[_], ref retry[_][_], ref tick, ref snapshot, ref generation,
                 ref incarnation, ref table, ref applied, ref latest)
variables
    left = <<>>,      \* by claim: the ticks until this node finds its lease overdue
    pending = <<>>,   \* waiting for the next batch
    batch = Idle,
    counter = 0,
    saving = 0,       \* the index of the snapshot that is being saved
    watches = <<>>,
    lists = <<>>,     \* waiting for a barrier to begin
    listing = <<>>;   \* waiting for it to be reached
{
boot:
    incarnation := incarnation + 1;
    \* There is no telling how long the node was down, so each lease starts again.
    left := [name \in DOMAIN table.claims |-> Ticks(table.claims[name])];
    resume();
serve:
    while (TRUE) {
        either {
            with (requests = clients, watching = OfKinds(requests, {"watch"})) {
                pending := pending \o OfKinds(requests, {"acquire", "renew", "release"});
                lists := lists \o OfKinds(requests, {"list"});
                watches := watches \o Unanswered(watching, table, table);
                clients := News(watching, table, table)
            }
        } or {
            with (e = order[self]) {
                if (e.event = "Accept") {
                    applied := e.index;
                    if (IsNew(e.cmd.id, latest)) { apply(e.cmd) }
                } else if (e.event = "Reached") {
                    clients := [i \in DOMAIN listing |-> [id |-> listing[i].id, body |-> Listing(table, listing[i].body.lock)]];
                    listing := <<>>
                } else if (e.event = "Restore") {
                    restore(e.blob)
                } else {
                    assert e.event = "Close";
                    lists := listing \o lists;
                    listing := <<>>;
                    resume()
                }
            }
        } or {
            await tick /\ \E name \in DOMAIN left : left[name] > 0;
            left := [name \in DOMAIN left |-> IF left[name] > 0 THEN left[name] - 1 ELSE 0]
        } or {
            await batch = Idle;
            with (overdue = Overdue(table, left), count = IF Len(pending) < Batch THEN Len(pending) ELSE Batch) {
                await count > 0 \/ overdue # {};
                counter := counter + 1;
                batch := [counter |-> counter, requests |-> SubSeq(pending, 1, count), overdue |-> overdue];
                pending := SubSeq(pending, count + 1, Len(pending))
            }
        } or {
            await batch # Idle;
            await retry[self][batch.counter];
            order[self] := [event |-> "Propose",
                            cmd |-> [id |-> BatchID(self, generation, incarnation, batch.counter), overdue |-> batch.overdue,
                                     ops |-> [i \in DOMAIN batch.requests |-> batch.requests[i].body]]]
        } or {
            await listing = <<>> /\ lists # <<>>;
            listing := lists;
            lists := <<>>;
            order[self] := [event |-> "Barrier"]
        } or {
            await saving = 0 /\ applied > 0;
            snapshot := <<>>;
            saving := applied
        } or {
            await saving # 0;
            order[self] := [event |-> "Checkpoint", index |-> saving, blob |-> snapshot];
            saving := 0
        }
    }
}

variables clients = <<>>, order = [n \in Nodes |-> <<>>], retry = <<>>;

fair process (keeper \in Nodes) == instance Keeper(ref clients, ref order[_], ref retry[_][_], <<>>, <<>>, 0, 0, FirstTable, 0, NoneDecided)
    mapping clients via ClientRequests
    mapping order[_] via Port
    mapping retry[_][_] via Timer;
} *)
=============================================================================
