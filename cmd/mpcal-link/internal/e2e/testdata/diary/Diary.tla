------------------------------- MODULE Diary -------------------------------
(* Each node writes Word in a shared diary, once. It never sends a barrier. *)
EXTENDS Integers, Sequences

CONSTANTS Nodes, Word

Has(pages, page) == \E i \in DOMAIN pages : pages[i] = page

(* --mpcal Diary {
archetype Writer(ref order[_], ref retry, ref pages, ref applied)
variable words = <<>>;
{
open:
    words := [i \in DOMAIN pages |-> pages[i][2]];
    order[self] := [event |-> "Resume", index |-> applied];
serve:
    while (TRUE) {
        either {
            await ~Has(pages, <<self, Word>>) /\ retry;
            order[self] := [event |-> "Propose", cmd |-> <<self, Word>>]
        } or {
            with (e = order[self]) {
                if (e.event = "Close") {
                    goto open
                } else {
                    applied := e.index;
                    if (~Has(pages, e.cmd)) { pages := Append(pages, e.cmd); words := Append(words, e.cmd[2]) }
                }
            }
        }
    }
}
variable order = [n \in Nodes |-> <<>>];
process (writer \in Nodes) == instance Writer(ref order[_], <<>>, <<>>, 0);
} *)
=============================================================================
