---- MODULE Echo ----
EXTENDS Integers, Sequences
CONSTANTS Nodes, Longest
Requests == {r \in [key : STRING, tags : Seq(STRING)] : Len(r.key) \in 1..Longest}
(* --mpcal Echo {
archetype Server(ref clients) { serve: while (TRUE) { with (requests = clients) { clients := requests } } }
variable clients = <<>>;
process (server = 2) == instance Server(ref clients);
} *)
====
