-------------------------------- MODULE Echo --------------------------------
(* A contract under which a lost, repeated or reordered event shows.         *)
EXTENDS Integers, Sequences
CONSTANT Nodes
VARIABLE asked

Version == 1
ConsumerEvents == {"Ask"}
ProviderEvents == {"Answer"}
Types == [number |-> "integer"]
Domains == [number |-> {Head(asked[n]) : n \in {m \in Nodes : asked[m] # <<>>}}]

Init == asked = [n \in Nodes |-> <<>>]
Close(n) == asked' = [asked EXCEPT ![n] = <<>>]
Ask(n, number) == asked' = [asked EXCEPT ![n] = Append(@, number)]
Answer(n, number) == asked[n] # <<>> /\ number = Head(asked[n]) /\ asked' = [asked EXCEPT ![n] = Tail(@)]
=============================================================================
