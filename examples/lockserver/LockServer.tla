----------------------------- MODULE LockServer -----------------------------
(* A central lock server, written as for PGo: it brings its own mapping      *)
(* macro, and knows nothing of manifests, stock resources or crashes.        *)
(*                                                                           *)
(* The lock guards a counter. A grant carries it out, and the release brings *)
(* it back one greater, so two holders at once would lose a count.           *)
EXTENDS Naturals, Sequences, FiniteSets

CONSTANTS NumNodes, NumRounds

ASSUME NumNodes > 1

(***************************************************************************
--mpcal LockServer {
    define {
        ServerID == 1
        NodeSet == 1..NumNodes
        ClientSet == NodeSet \ {ServerID}
    }

    mapping macro Mailbox {
        read {
            await Len($variable) > 0;
            with (first = Head($variable)) {
                $variable := Tail($variable);
                yield first;
            };
        }
        write {
            yield Append($variable, $value);
        }
    }

    archetype AServer(ref network[_])
    variables msg, queue = <<>>, counter = 0;
    {
    serverLoop:
        while (TRUE) {
            msg := network[self];
        serverRespond:
            if (msg.type = "acquire") {
                if (queue = <<>>) {
                    network[msg.from] := counter;
                };
                queue := Append(queue, msg.from);
            } else {
                counter := msg.counter;
                queue := Tail(queue);
                if (queue # <<>>) {
                    network[Head(queue)] := counter;
                };
            };
        };
    }

    archetype AClient(ref network[_], ref hasLock[_])
    variables seen = 0, round = 0;
    {
    acquireLock:
        while (round < NumRounds) {
            network[ServerID] := [type |-> "acquire", from |-> self];
        awaitGrant:
            seen := network[self];
            hasLock[self] := TRUE;
        releaseLock:
            hasLock[self] := FALSE;
            network[ServerID] := [type |-> "release", counter |-> seen + 1];
            round := round + 1;
        };
    }

    variables network = [id \in NodeSet |-> <<>>], hasLock = [id \in NodeSet |-> FALSE];

    fair process (Server = ServerID) == instance AServer(ref network[_])
        mapping network[_] via Mailbox;

    fair process (Client \in ClientSet) == instance AClient(ref network[_], ref hasLock[_])
        mapping network[_] via Mailbox;
}

\* BEGIN PLUSCAL TRANSLATION
\* END PLUSCAL TRANSLATION
***************************************************************************)
\* BEGIN TRANSLATION
\* END TRANSLATION

MutualExclusion == Cardinality({id \in ClientSet : hasLock[id]}) <= 1
EveryRoundCounts == <>[](counter = NumRounds * Cardinality(ClientSet))
=============================================================================
