---- MODULE Models ----
EXTENDS System

\* Each put has a text of its own.
PutsAndGets(i) == [op : {"put"}, path : Paths, text : {<<"first", "second", "third">>[i]}] \cup [op : {"get"}, path : Paths]

Answered == {i \in DOMAIN clients : clients[i].replies # <<>>}
Gets == {i \in Answered : clients[i].body.op = "get"}
TextBefore(i) ==
    LET puts == {j \in Answered \ Gets : j < i /\ clients[j].body.path = clients[i].body.path}
    IN  IF puts = {} THEN "" ELSE clients[CHOOSE j \in puts : \A k \in puts : k <= j].body.text

GetsSeeTheLastPut == \A i \in Gets : clients[i].replies[1].text = TextBefore(i)
ServersTakeTurns ==
    \A i, j \in Gets : j = i + 1 /\ crashes = 0 => clients[i].replies[1].server # clients[j].replies[1].server

\* A crash of its node abandons a call, and sets its id to 0.
EveryCallIsAnswered == <>[](\A i \in DOMAIN clients : i \in Answered \/ clients[i].id = 0)
====
