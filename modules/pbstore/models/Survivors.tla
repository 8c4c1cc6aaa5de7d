------------------------------ MODULE Survivors ------------------------------
(* Reductions for models in which no node that has crashed comes back. They  *)
(* leave out only what such a node holds, or is sent, which no one will read. *)
EXTENDS Bounds

\* A constraint. Any message may be lost, so the behaviour that loses these is searched in their place.
NothingForTheDead == \A n \in Down : network[n] = <<>>

\* A view. What a leader has sent to the dead decides only what it sends them next.
Living ==
    <<[n \in Up |-> <<pc[n], line[n], log[n], base[n], snapshots[n], offer[n], role[n], life[n], leader[n], members[n], passed[n], commit[n],
                      [peer \in Up |-> sent[n][peer]], match[n], agreed[n], heirs[n],
                      cursor[n], barriers[n], confirmed[n], target[n]>>],
      network, consumer, contractVars, faultVars>>
=============================================================================
