------------------------------- MODULE Events -------------------------------
(* Unfinished is violated exactly when ReliableLink allows the whole of     *)
(* Trace, in which an event is a tuple of its name and arguments.           *)
EXTENDS ReliableLink, Recorded
VARIABLE position

Start == Init /\ position = 1
Next == /\ position <= Len(Trace)
        /\ position' = position + 1
        /\ LET e == Trace[position] IN
           CASE e[1] = "Close" -> Close(e[2])
             [] e[1] = "Send" -> Send(e[2], e[3], e[4], e[5])
             [] e[1] = "Take" -> Take(e[2], e[3], e[4])
             [] e[1] = "Deliver" -> Deliver(e[2], e[3], e[4], e[5])
             [] e[1] = "Release" -> Release(e[2], e[3], e[4])

Unfinished == position <= Len(Trace)
=============================================================================
