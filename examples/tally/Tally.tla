------------------------------- MODULE Tally --------------------------------
(* Each node counts aloud to the next. It has no code for loss, repeats or   *)
(* crashes, since a reliable link commits a message with the step that sends *)
(* or reads it.                                                              *)
EXTENDS Integers, FiniteSets

CONSTANTS Nodes,
          Last    \* the number at which a node stops

After(node) == (node % Cardinality(Nodes)) + 1

(* --mpcal Tally {
archetype Counter(ref link[_], ref pace, ref said, ref heard, ref strays) {
count:
    while (TRUE) {
        either {
            await said < Last /\ pace;
            said := said + 1;
            link[After(self)] := said
        } or {
            with (number = link[self]) {
                strays := IF number = heard + 1 THEN strays ELSE strays + 1;
                heard := number
            }
        }
    }
}

variables link = [n \in Nodes |-> <<>>];

fair process (counter \in Nodes) == instance Counter(ref link[_], FALSE, 0, 0, 0);
} *)

InOrder == \A n \in Nodes : strays[n] = 0
AllIsHeard == <>[](\A n \in Nodes : heard[n] = Last)
=============================================================================
