---- MODULE Models ----
EXTENDS System

Numbers(i) == {[square |-> i + 1]}
Answered == {i \in DOMAIN clients : clients[i].replies # <<>>}

AnswersMatch == \A i \in Answered : Len(clients[i].replies) = 1 /\ clients[i].replies[1].result = clients[i].body.square ^ 2
----
\* A node that crashes comes back. To keep one down, a model stops its steps.
Down == Front + 1
OneStaysDown == faulty \/ ~backend(Down)

\* Once faults stop, the proxy has cause to move only while it asks the dead backend.
AskingTheDead == faulty \/ target = Down

\* The detector comes to suspect the dead, timers keep firing, and the runtime takes the arms of an either in turn.
InTurn ==
    /\ SF_vars(front /\ target = Down /\ target' # Down)
    /\ SF_vars(front /\ link'[target] # link[target])
    /\ SF_vars(front /\ link'[Front] # link[Front])

\* A crash of its node abandons a call, and sets its id to 0.
EveryCallIsAnswered == <>[](\A i \in DOMAIN clients : i \in Answered \/ clients[i].id = 0)
====
