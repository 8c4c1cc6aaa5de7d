------------------------------- MODULE Models -------------------------------
(* Unfinished is violated exactly when the models allow the whole of Trace. *)
EXTENDS System

Bodies(i) == {i}
Stormy == ~Calm

\* The value of a crash is how many there have been, with itself.
CrashIsDue == position <= Len(Trace) /\ Trace[position].did = "crash" /\ crashes < Trace[position].value
Replaying == IF ~Settled THEN \E n \in Nodes : Cross(n)
             ELSE IF CrashIsDue THEN Crash(Trace[position].node) ELSE ModuleStep

\* Answers holds a pair of a request's body and the reply, for each client that got one.
Answered == \A pair \in Answers : \E i \in DOMAIN calls :
                calls[i].body = pair[1] /\ calls[i].replies # <<>> /\ calls[i].replies[1] = pair[2]

Unfinished == ~(position > Len(Trace) /\ Answered)
=============================================================================
