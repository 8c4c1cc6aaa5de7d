------------------------------ MODULE Balancer ------------------------------
(* A load balancer in front of file servers. An upload goes to every server, *)
(* and each download to the next in turn.                                    *)
(*                                                                           *)
(* A link keeps its sender's order. So once an upload has been sent to all,  *)
(* no download can overtake it, and nobody waits for an acknowledgement.     *)
EXTENDS Integers, Sequences

CONSTANTS Nodes,
          Paths    \* the files of a model; a running server has a folder, which holds any

Front == 1
Servers == Nodes \ {Front}
ASSUME Servers # {}

After(server) == IF server + 1 \in Servers THEN server + 1 ELSE Front + 1

\* Escaping may triple a name, and a file's has at most 255 bytes.
Names == {path \in STRING : Len(path) \in 1..80}
Requests == [op : {"put"}, path : Names, text : STRING] \cup [op : {"get"}, path : Names]

(* --mpcal Balancer {
archetype Balancer(ref clients, ref link[_],
                   ref life,     \* counts this node's starts
                   ref upload,   \* the last put
                   ref unsent)   \* the servers that it has yet to be sent to
variables waiting = <<>>, turn = Front + 1;
{
boot:
    life := life + 1;
balance:
    while (TRUE) {
        either {
            await waiting = <<>>;
            waiting := clients
        } or {
            await waiting # <<>> /\ unsent = {};
            with (request = Head(waiting)) {
                if (request.body.op = "put") {
                    upload := request.body;
                    unsent := Servers;
                    clients := <<[id |-> request.id, body |-> [stored |-> TRUE]]>>
                } else {
                    link[turn] := [op |-> "get", path |-> request.body.path, id |-> request.id, life |-> life];
                    turn := After(turn)
                }
            };
            waiting := Tail(waiting)
        } or {
            with (server \in unsent) {
                link[server] := upload;
                unsent := unsent \ {server}
            }
        } or {
            \* Ids start again after a crash, so an answer from before it must reach no new client.
            with (answer = link[self]) {
                if (answer.life = life) { clients := <<[id |-> answer.id, body |-> answer.body]>> }
            }
        }
    }
}

archetype Server(ref link[_], ref pages[_]) {
serve:
    while (TRUE) {
        with (m = link[self]) {
            if (m.op = "put") {
                pages[m.path] := m.text
            } else {
                link[Front] := [id |-> m.id, life |-> m.life, body |-> [server |-> self, text |-> pages[m.path]]]
            }
        }
    }
}

variables clients = <<>>, link = [n \in Nodes |-> <<>>];

fair process (front = Front) == instance Balancer(ref clients, ref link[_], 0, <<>>, {});
fair process (server \in Servers) == instance Server(ref link[_], [path \in Paths |-> ""]);
} *)
=============================================================================
