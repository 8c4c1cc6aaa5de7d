-------------------------------- MODULE Free --------------------------------
(* Each step makes one access, of any kind, so a test can write its own log. *)
EXTENDS Integers

CONSTANTS Nodes,
          One, Two  \* those numbers, as a provider sees them

Events == [event : {"Barrier", "Reached"}] \cup [event : {"Resume"}, index : 0..2]
          \cup [event : {"Propose"}, cmd : 1..2]

(* --mpcal Free {
macro use(resource, target, values) {
    either { with (v = resource[self]) { skip } } or { with (v \in values) { resource[target] := v } }
}

archetype Node(ref fifo[_], ref lossy[_], ref sure[_], ref queue[_], ref file[_], ref port[_], ref kept, ref lazy)
variable last = 0;
{
act:
    while (TRUE) {
        either { with (n \in Nodes) { use(fifo, n, 1..3) } }
        or { with (n \in Nodes) { use(lossy, n, 1..3) } }
        or { with (n \in Nodes) { use(sure, n, 1..3) } }
        or { use(queue, self, 1..3) }
        or { use(file, self, {"a", "b"}) }
        or { use(port, self, Events \cup [event : {"Accept"}, index : 1..2, cmd : {One, Two}]) }
        or { kept := kept + 1 }
        or { lazy := lazy + 1 }
        or { last := last + 1 }
    }
}

variables fifo = [n \in Nodes |-> <<>>], lossy = [n \in Nodes |-> <<>>], sure = [n \in Nodes |-> <<>>],
          queue = [n \in Nodes |-> <<>>], file = [n \in Nodes |-> ""], port = [n \in Nodes |-> <<>>];

process (node \in Nodes) == instance Node(ref fifo[_], ref lossy[_], ref sure[_], ref queue[_], ref file[_], ref port[_], 0, 0);
} *)
=============================================================================
