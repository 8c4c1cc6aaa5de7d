------------------------------- MODULE Replay -------------------------------
(* Replays what the Go resources did. It is a module, so each is under the  *)
(* macro and the crashes that a user's module would be checked with.        *)
EXTENDS Integers, Sequences, TLC, Recorded
CONSTANT Nodes

(* --mpcal Replay {
macro See(access) { with (got = access) { await got = e.value } }

mapping macro Plain { read { yield $variable } write { yield $value } }

archetype Player(ref position, ref blobs, ref clients, ref lossy[_], ref fifo[_], ref counted[_], ref countedLength[_],
                 ref reliable[_], ref reliableLength[_], ref channel, ref detector[_], ref perfect[_], ref file[_],
                 ref shared, ref durable, ref log, ref durableMap, ref lazy, ref map, ref snapshot,
                 ref timer[_], ref port[_]) {
play:
    while (position <= Len(Trace)) {
        with (e = Trace[position]) {
            await e.node = self;
            if (e.did = "read clients") { See(clients) }
            else if (e.did = "write clients") { clients := e.value }
            else if (e.did = "read lossy") { See(lossy[self]) }
            else if (e.did = "write lossy") { lossy[e.at] := e.value }
            else if (e.did = "read fifo") { See(fifo[self]) }
            else if (e.did = "write fifo") { fifo[e.at] := e.value }
            else if (e.did = "read counted") { See(counted[self]) }
            else if (e.did = "write counted") { counted[e.at] := e.value }
            else if (e.did = "read countedLength") { See(countedLength[self]) }
            else if (e.did = "read reliable") { See(reliable[self]) }
            else if (e.did = "write reliable") { reliable[e.at] := e.value }
            else if (e.did = "read reliableLength") { See(reliableLength[self]) }
            else if (e.did = "read channel") { See(channel) }
            else if (e.did = "write channel") { channel := e.value }
            else if (e.did = "read detector") { See(detector[e.at]) }
            else if (e.did = "read perfect") { See(perfect[e.at]) }
            else if (e.did = "read file") { See(file[e.at]) }
            else if (e.did = "write file") { file[e.at] := e.value }
            else if (e.did = "read shared") { See(shared) }
            else if (e.did = "write shared") { shared := e.value }
            else if (e.did = "read durable") { See(durable) }
            else if (e.did = "write durable") { durable := e.value }
            else if (e.did = "read log") { See(log) }
            else if (e.did = "write log") { log := e.value }
            else if (e.did = "read durableMap") { See(durableMap) }
            else if (e.did = "write durableMap") { durableMap := e.value }
            else if (e.did = "read timer") { See(timer[e.at]) }
            else if (e.did = "write timer") { timer[e.at] := e.value }
            else if (e.did = "read port") { See(port[self]) }
            else if (e.did = "write port") { port[self] := e.value }
            else if (e.did = "read lazy") { See(lazy) }
            else if (e.did = "write lazy") { lazy := e.value }
            else if (e.did = "read map") { See(map) }
            else if (e.did = "write map") { map := e.value }
            else if (e.did = "read snapshot") {
                \* Two handles are equal just when the macro's values are.
                with (got = snapshot, known = blobs) {
                    await \A handle \in DOMAIN known : (handle = e.value) = (known[handle] = got);
                    blobs := (e.value :> got) @@ known
                }
            }
            else if (e.did = "begin snapshot") { snapshot := <<>> }
            else if (e.did = "write snapshot") { with (known = blobs) { snapshot := known[e.value] } }
            else { await e.did = "crash" }
        };
        position := position + 1
    }
}

variables position = 1, blobs = <<>>, calls = <<>>, perfect = [n \in Nodes |-> <<>>], lossy = [n \in Nodes |-> <<>>],
          fifo = [n \in Nodes |-> <<>>], counted = [n \in Nodes |-> <<>>], reliable = [n \in Nodes |-> <<>>],
          port = [n \in Nodes |-> <<>>];

process (player \in Nodes) == instance Player(ref position, ref blobs, ref calls, ref lossy[_], ref fifo[_],
    ref counted[_], ref counted[_], ref reliable[_], ref reliable[_], <<>>, [n \in Nodes |-> FALSE], ref perfect[_],
    [n \in Nodes |-> ""], 0, 0, <<>>, <<>>, 0, <<>>, <<>>, [n \in Nodes |-> FALSE], ref port[_]);
} *)
=============================================================================
