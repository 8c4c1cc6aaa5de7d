-------------------------------- MODULE Swap --------------------------------
(* Two nodes exchange their data as snapshots. The module uses each          *)
(* resource that no built-in module or example does.                         *)
EXTENDS Integers, Sequences, TLC
CONSTANT Nodes

(* --mpcal Swap {
mapping macro Printer { read { assert FALSE; yield 0 } write { yield $value } }

archetype Trader(ref link[_], ref waiting[_], ref handles, ref snapshot, ref kept[_], ref data, ref offered, ref receipt[_], ref printer,
                 ref suspects[_], ref deaths[_])
variables doubts = FALSE, outlived = 0;
{
offer:
    if (~offered) {
        data := 10 * self;
        snapshot := <<>>;
share:
        kept[self] := snapshot;
        offered := TRUE;
        link[3 - self] := kept[self]
    };
trade:
    while (TRUE) {
        either { await waiting[self] > 0; handles := link[self] }
        or { snapshot := handles; receipt["got"] := ToString(data); printer := data }
        or { with (now = suspects[3 - self]) { await now # doubts; doubts := now; receipt["doubts"] := ToString(now) } }
        or { with (known = deaths[3 - self]) { await known > outlived; outlived := known } }
    }
}

variables link = [n \in Nodes |-> <<>>], deaths = [n \in Nodes |-> <<>>], kept = [n \in Nodes |-> <<>>];

process (trader \in Nodes) == instance Trader(ref link[_], ref link[_], <<>>, <<>>, ref kept[_], 0, FALSE, [name \in {"got", "doubts"} |-> ""], 0,
                                              [n \in Nodes |-> FALSE], ref deaths[_]);
} *)

Swapped == \A n \in Nodes : receipt[n]["got"] # "" => data[n] = 10 * (3 - n)
=============================================================================
