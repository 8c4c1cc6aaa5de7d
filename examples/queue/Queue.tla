------------------------------- MODULE Queue --------------------------------
(* A bounded queue of jobs. The producer takes them from clients, and each   *)
(* consumer asks for one when it is free. A job is a number to add up.       *)
(*                                                                           *)
(* A label commits as a whole, with its messages and its durable writes. So  *)
(* at any crash a job is in one place: the queue, the link or a total.       *)
EXTENDS Integers, Sequences

CONSTANTS Nodes,
          Capacity    \* the jobs that may wait

Source == 1
Consumers == Nodes \ {Source}
ASSUME Consumers # {} /\ Capacity \in Nat \ {0}

Requests == [job : 1..1000000]

Min(a, b) == IF a < b THEN a ELSE b

(* --mpcal Queue {
archetype Producer(ref clients, ref link[_], ref jobs) {
produce:
    while (TRUE) {
        either {
            with (batch = clients, room = Capacity - Len(jobs)) {
                jobs := jobs \o [i \in 1..Min(Len(batch), room) |-> batch[i].body.job];
                clients := [i \in DOMAIN batch |-> [id |-> batch[i].id, body |-> [queued |-> i <= room]]]
            }
        } or {
            await Len(jobs) > 0;
            with (free = link[self]) {
                link[free] := jobs[1];
                jobs := SubSeq(jobs, 2, Len(jobs))
            }
        }
    }
}

\* A crash sends a process back to its first label, so how far it had got is kept in asked.
archetype Consumer(ref link[_], ref asked, ref total) {
consume:
    while (TRUE) {
        if (asked) { total := total + link[self] } else { link[Source] := self };
        asked := ~asked
    }
}

variables clients = <<>>, link = [n \in Nodes |-> <<>>];

fair process (producer = Source) == instance Producer(ref clients, ref link[_], <<>>);
fair process (consumer \in Consumers) == instance Consumer(ref link[_], FALSE, 0);
} *)
=============================================================================
