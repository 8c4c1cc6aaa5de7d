-------------------------------- MODULE Proxy -------------------------------
(* A proxy that passes each request to one backend, and turns to another     *)
(* when it suspects that one. A backend squares a number.                    *)
(*                                                                           *)
(* A failure detector can be wrong, so it only chooses whom to ask. A        *)
(* backend that was given up may still answer, and much later. So an answer  *)
(* counts by its ticket, whoever sends it.                                   *)
EXTENDS Integers, Sequences

CONSTANT Nodes

Front == 1
Backends == Nodes \ {Front}
ASSUME Backends # {}

Requests == [square : -1000000..1000000]

\* Ids start again after a crash, and lives do not.
Ticket(life, request) == <<life, request.id>>

(* --mpcal Proxy {
archetype Proxy(ref clients, ref link[_], ref suspected[_], ref retry[_][_], ref life)
variables waiting = <<>>, target = Front + 1;
{
boot:
    life := life + 1;
forward:
    while (TRUE) {
        either {
            await waiting = <<>>;
            waiting := clients
        } or {
            await waiting # <<>>;
            with (ticket = Ticket(life, Head(waiting))) {
                await retry[self][<<ticket, target>>];   \* at once if either is new, and then every period
                link[target] := [ticket |-> ticket, number |-> Head(waiting).body.square]
            }
        } or {
            with (other \in Backends \ {target}) {
                await suspected[target] /\ ~suspected[other];
                target := other
            }
        } or {
            with (answer = link[self]) {
                if (waiting # <<>> /\ answer.ticket = Ticket(life, Head(waiting))) {
                    clients := <<[id |-> Head(waiting).id, body |-> answer.body]>>;
                    waiting := Tail(waiting)
                }
            }
        }
    }
}

archetype Backend(ref link[_]) {
serve:
    while (TRUE) {
        with (m = link[self]) {
            link[Front] := [ticket |-> m.ticket, body |-> [backend |-> self, result |-> m.number * m.number]]
        }
    }
}

variables clients = <<>>, link = [n \in Nodes |-> <<>>], suspected = [n \in Nodes |-> FALSE], retry = <<>>;

fair process (front = Front) == instance Proxy(ref clients, ref link[_], ref suspected[_], ref retry[_][_], 0);
fair process (backend \in Backends) == instance Backend(ref link[_]);
} *)
=============================================================================
