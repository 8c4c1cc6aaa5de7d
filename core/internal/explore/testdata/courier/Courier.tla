------------------------------ MODULE Courier ------------------------------
(* It does nothing of use. It has what the modules lack: procedures, several *)
(* instances, a process that is only modelled, and the rarer resources.      *)
EXTENDS Integers, Sequences

CONSTANTS Nodes, Count, Moods, Nothing, Weigh(_)

Doubled(n) == 2 * n
Peer(n) == IF n + 1 \in Nodes THEN n + 1 ELSE 1

(* --mpcal Courier {
procedure Sum(ref total, k)
variable asked = <<k>>;
{
descend:
    if (k = 0) { call Halve(ref total); return } else { call Sum(ref total, k - 1) };
add:
    total := total + Weigh(asked[1]);
    return
}

procedure Halve(ref total) {
halve:
    total := total \div 2;
    return
}

archetype Writer(ref net[_], ref gossip[_], ref tick, ref next)
variables mood \in Moods, total = mood;
{
write:
    while (next <= Count) {
        await tick;
        net[Peer(self)] := next;
        next := next + 1;
        either { call Sum(ref total, 1); goto tell } or { call Sum(ref total, 1); goto write };
tell:
        gossip[Peer(self)] := total
    }
}

archetype Reader(ref net[_], ref gossip[_], ref queue[_], ref journal, ref snapshot)
variables heard = Nothing, saved = Nothing, saving = FALSE;
{
read:
    while (TRUE) {
        either {
            with (n = net[self - 10]) {
                journal := Append(journal, n);
                queue[self - 10] := n;
                if (saved = Nothing /\ ~saving) { snapshot := <<>>; saving := TRUE }
            }
        } or {
            saved := snapshot;
            saving := FALSE
        } or {
            heard := gossip[self - 10];
            if (saved # Nothing) { snapshot := saved; saved := Nothing }
        }
    }
}

archetype Drain(ref queue[_])
variable last = 0;
{
drain:
    while (TRUE) { last := queue[self - 20] }
}

variables net = [n \in Nodes |-> <<>>], gossip = [n \in Nodes |-> <<>>], queue = [n \in Nodes |-> <<>>], seen = FALSE;

process (writer \in Nodes) == instance Writer(ref net[_], ref gossip[_], <<>>, 1);
process (reader \in {n + 10 : n \in Nodes}) == instance Reader(ref net[_], ref gossip[_], ref queue[_], <<>>, <<>>);
process (drain \in {n + 20 : n \in Nodes}) == instance Drain(ref queue[_]);
process (watcher = 0) { watch: await queue[1] # <<>>; seen := TRUE }
} *)
=============================================================================
