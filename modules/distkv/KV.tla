--------------------------------- MODULE KV ---------------------------------
(* A replicated key-value store over any provider of TotalOrder.             *)
(*                                                                           *)
(* Writes are proposed in batches. The contract may lose a proposal or       *)
(* decide it twice, so each node has a few lanes, and repeats a lane's batch *)
(* until it is accepted. A lane carries one batch at a time, so remembering  *)
(* its latest one is enough to know any duplicate, however late it comes.    *)
(*                                                                           *)
(* A read waits for a barrier, or rides with a batch that is made after it   *)
(* came: all that was decided before then precedes that batch. So while      *)
(* writes flow, reads cost the provider nothing.                             *)
(*                                                                           *)
(* A request is [kind, size, op]. Its kind is "write", "read", or "local"    *)
(* for a read that may be stale. Its op is one of Operations, or a pipeline  *)
(* of the commands in Redis.                                                 *)
EXTENDS Operations, Redis

CONSTANTS Nodes,
          Cluster,     \* tells this cluster's proposals from those of one whose data it took over
          Lanes,       \* batches that a node has in flight
          Batch,       \* requests in one batch
          BatchBytes   \* a batch is full once its requests reach this size

ASSUME Lanes >= 1 /\ Batch >= 1 /\ BatchBytes >= 1

Free == [counter |-> 0, requests |-> <<>>, riders |-> <<>>]

OfKind(requests, kind) == SelectSeq(requests, LAMBDA r : r.body.kind = kind)

RECURSIVE BatchLength(_, _, _)
BatchLength(requests, taken, room) ==
    IF taken = Len(requests) \/ taken = Batch \/ room <= 0 THEN taken
    ELSE BatchLength(requests, taken + 1, room - requests[taken + 1].body.size)

ProposalID(node, generation, incarnation, lane, counter) ==
    [cluster |-> Cluster, node |-> node, generation |-> generation, incarnation |-> incarnation, lane |-> lane, counter |-> counter]

IsNew(id, latest) ==
    <<id.node, id.lane>> \in DOMAIN latest =>
        LET last == latest[id.node, id.lane]
        IN  \/ id.cluster # last.cluster
            \/ id.generation > last.generation
            \/ id.generation = last.generation /\ id.incarnation > last.incarnation
            \/ id.generation = last.generation /\ id.incarnation = last.incarnation /\ id.counter > last.counter

\* The changes that one request makes and its reply, and the same for several in turn.
Perform(map, revision, op) == IF op.type = "pipeline" THEN Pipeline(map, revision, op) ELSE Execute(map, revision, op)
RECURSIVE PerformAll(_, _, _)
PerformAll(map, revision, ops) ==
    IF ops = <<>> THEN [changes |-> <<>>, replies |-> <<>>, revision |-> revision]
    ELSE LET first == Perform(map, revision, Head(ops))
             rest == PerformAll(Changed(map, first.changes), first.reply.revision, Tail(ops))
         IN  [changes |-> first.changes \o rest.changes, replies |-> <<first.reply>> \o rest.replies,
              revision |-> rest.revision]

ReadReplies(map, revision, requests) ==
    [i \in DOMAIN requests |-> [id |-> requests[i].id, body |-> Perform(map, revision, requests[i].body.op).reply]]

\* The replies to the batches of some lanes, which took effect within a snapshot.
RECURSIVE LostReplies(_, _, _, _)
LostReplies(lanes, skipped, map, revision) ==
    IF skipped = {} THEN <<>>
    ELSE LET lane == CHOOSE l \in skipped : TRUE
             lost == [error |-> "reply lost", revision |-> revision, result |-> <<>>]
         IN  [i \in DOMAIN lanes[lane].requests |-> [id |-> lanes[lane].requests[i].id, body |-> lost]]
             \o ReadReplies(map, revision, lanes[lane].riders) \o LostReplies(lanes, skipped \ {lane}, map, revision)

(* --mpcal KV {

macro resume() {
    order[self] := [event |-> "Resume", index |-> applied]
}

macro apply(id, ops) {
    with (done = PerformAll(data, revision, ops)) {
        data := Changed(data, done.changes);
        revision := done.revision;
        latest := (<<id.node, id.lane>> :> id) @@ latest;
        if (id.lane \in 1..Lanes /\ id = ProposalID(self, generation, incarnation, id.lane, lanes[id.lane].counter)) {
            clients := [i \in DOMAIN ops |-> [id |-> lanes[id.lane].requests[i].id, body |-> done.replies[i]]]
                       \o ReadReplies(data, revision, lanes[id.lane].riders);
            lanes[id.lane] := Free
        }
    }
}

macro restore(blob) {
    snapshot := blob;
    with (skipped = {l \in 1..Lanes : lanes[l] # Free /\ ~IsNew(ProposalID(self, generation, incarnation, l, lanes[l].counter), latest)}) {
        clients := LostReplies(lanes, skipped, data, revision);
        lanes := [l \in 1..Lanes |-> IF l \in skipped THEN Free ELSE lanes[l]]
    }
}

archetype Store(ref clients, ref order[_], ref retry[_][_], ref snapshot, ref generation,
                ref incarnation, ref data, ref revision, ref applied, ref latest)
variables
    writes = <<>>,    \* waiting for a lane
    lanes = [lane \in 1..Lanes |-> Free],
    counter = 0,
    saving = 0,       \* the index of the snapshot that is being saved
    reads = <<>>,     \* waiting for a barrier or a batch to begin
    reading = <<>>;   \* waiting for that barrier to be reached
{
boot:
    incarnation := incarnation + 1;
    resume();
serve:
    while (TRUE) {
        either {
            with (requests = clients, local = OfKind(requests, "local")) {
                writes := writes \o OfKind(requests, "write");
                reads := reads \o OfKind(requests, "read");
                if (local # <<>>) { clients := ReadReplies(data, revision, local) }
            }
        } or {
            with (e = order[self]) {
                if (e.event = "Accept") {
                    applied := e.index;
                    if (IsNew(e.cmd.id, latest)) { apply(e.cmd.id, e.cmd.ops) }
                } else if (e.event = "Reached") {
                    clients := ReadReplies(data, revision, reading);
                    reading := <<>>
                } else if (e.event = "Restore") {
                    restore(e.blob)
                } else {
                    assert e.event = "Close";
                    reads := reading \o reads;
                    reading := <<>>;
                    resume()
                }
            }
        } or {
            await writes # <<>> /\ \E lane \in 1..Lanes : lanes[lane].counter = 0;
            with (lane = CHOOSE l \in 1..Lanes : lanes[l].counter = 0, count = BatchLength(writes, 0, BatchBytes)) {
                counter := counter + 1;
                lanes[lane] := [counter |-> counter, requests |-> SubSeq(writes, 1, count), riders |-> reads];
                reads := <<>>;
                writes := SubSeq(writes, count + 1, Len(writes))
            }
        } or {
            with (lane \in 1..Lanes, batch = lanes[lane]) {
                await batch.counter # 0;
                await retry[lane][batch.counter];
                order[self] := [event |-> "Propose",
                                cmd |-> [id |-> ProposalID(self, generation, incarnation, lane, batch.counter),
                                         ops |-> [i \in DOMAIN batch.requests |-> batch.requests[i].body.op]]]
            }
        } or {
            await reading = <<>> /\ reads # <<>> /\ writes = <<>>;
            reading := reads;
            reads := <<>>;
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

fair process (store \in Nodes) == instance Store(ref clients, ref order[_], ref retry[_][_], <<>>, 0, 0, <<>>, 1, 0, <<>>)
    mapping clients via ClientRequests
    mapping order[_] via Port
    mapping retry[_][_] via Timer;
} *)
=============================================================================
