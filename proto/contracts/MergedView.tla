----------------------------- MODULE MergedView -----------------------------
(* Each node makes updates without asking the others, and is told how its   *)
(* view changes as it merges theirs, in no agreed order. A clock counts the *)
(* updates of each node that a view holds. Equal clocks give equal views.   *)
(*                                                                          *)
(* A key that starts with "c" is a counter, and any other is a member of    *)
(* one set. An update is a function on keys: TRUE adds a member, FALSE      *)
(* removes it, and an integer is added to the node's share of a counter.    *)
(* The consumer must keep each share within 64 bits.                        *)
EXTENDS Integers, Sequences, FiniteSets, OrderedMap

CONSTANTS Nodes,
          Updates    \* for a model of a provider: what its consumers may propose

VARIABLES history,   \* per node: its updates in order, each with the clock that it had seen
          reported,  \* per node: the latest clock that it was told, on any stream
          stream     \* per node: open or not, its clock, and the changes that it is still owed for that clock

Zero == [n \in Nodes |-> 0]
Covers(a, b) == \A n \in Nodes : a[n] >= b[n]
Closed == [open |-> FALSE, clock |-> Zero, owed |-> <<>>]

Init == /\ history = [n \in Nodes |-> <<>>]
        /\ reported = [n \in Nodes |-> Zero]
        /\ stream = [n \in Nodes |-> Closed]

Version == 1

ConsumerEvents == {"Propose"}
ProviderEvents == {"Accept"}
-----------------------------------------------------------------------------
(* The view at a clock. An update is named by its tag, <<node, number>>.    *)
Everything == [n \in Nodes |-> Len(history[n])]
Tags(clock) == UNION {{n} \X (1..clock[n]) : n \in Nodes}
Made(tag) == history[tag[1]][tag[2]]
Touching(key, clock) == {tag \in Tags(clock) : key \in DOMAIN Made(tag).update}

IsCounter(key) == SubSeq(key, 1, 1) = "c"

\* An add wins over every remove that had not seen it.
IsMember(key, clock) ==
    \E add \in Touching(key, clock) :
        /\ Made(add).update[key]
        /\ \A other \in Touching(key, clock) : Made(other).update[key] \/ Made(other).seen[add[1]] < add[2]

RECURSIVE Share(_, _)
Share(key, made) ==
    IF made = <<>> THEN 0
    ELSE Share(key, Tail(made)) + IF key \in DOMAIN Head(made).update THEN Head(made).update[key] ELSE 0

\* A counter is a function from the nodes that have added to it, to their shares.
ValueAt(key, clock) ==
    IF ~IsCounter(key) THEN IsMember(key, clock)
    ELSE [n \in {tag[1] : tag \in Touching(key, clock)} |-> Share(key, SubSeq(history[n], 1, clock[n]))]

\* The pairs <<key, value>> that turn one view into a later one, in the order of their keys.
Changes(from, to) ==
    LET keys == UNION {DOMAIN Made(tag).update : tag \in Tags(to)}
    IN  MapRange([key \in {k \in keys : ValueAt(k, from) # ValueAt(k, to)} |-> ValueAt(key, to)], "", "", 0)

\* A view that holds an update holds all that it had seen.
IsCausal(clock) == \A tag \in Tags(clock) : Covers(clock, Made(tag).seen)
IsClock(clock) == DOMAIN clock = Nodes /\ (\A n \in Nodes : clock[n] \in 0..Len(history[n])) /\ IsCausal(clock)
-----------------------------------------------------------------------------
Close(n) ==
    /\ stream' = [stream EXCEPT ![n] = Closed]
    /\ UNCHANGED <<history, reported>>

\* The consumer has seen all of its own updates, and of the others' no more than it was told.
Propose(n, seen, update) ==
    /\ stream[n].open
    /\ IsClock(seen) /\ seen[n] = Len(history[n])
    /\ \A m \in Nodes \ {n} : seen[m] <= stream[n].clock[m]
    /\ \A key \in DOMAIN update : update[key] \in IF IsCounter(key) THEN Int ELSE BOOLEAN
    /\ history' = [history EXCEPT ![n] = Append(@, [seen |-> seen, update |-> update])]
    /\ UNCHANGED <<reported, stream>>

Due(n, clock) == IF stream[n].owed # <<>> THEN stream[n].owed ELSE Changes(stream[n].clock, clock)

(* Moves the view to a later clock, over several events if more is TRUE.    *)
(* What it reports outlasts any crash. The first on a stream opens it, and  *)
(* starts from the empty view. The node's updates beyond that clock are     *)
(* lost for good, so a consumer knows which to propose again.               *)
Accept(n, clock, changes, more) ==
    LET due == Due(n, clock) IN
    /\ more \in BOOLEAN /\ (more => changes # <<>>)
    /\ stream[n].open => (clock = stream[n].clock) = (stream[n].owed # <<>>)
    /\ DOMAIN clock = Nodes /\ Covers(clock, reported[n]) /\ IsClock(clock)
    /\ stream[n].open \/ \A m \in Nodes : reported[m][n] <= clock[n]
    /\ Len(changes) <= Len(due) /\ changes = SubSeq(due, 1, Len(changes))
    /\ more = (Len(changes) < Len(due))
    /\ history' = IF stream[n].open THEN history ELSE [history EXCEPT ![n] = SubSeq(@, 1, clock[n])]
    /\ reported' = [reported EXCEPT ![n] = clock]
    /\ stream' = [stream EXCEPT ![n] = [open |-> TRUE, clock |-> clock, owed |-> SubSeq(due, Len(changes) + 1, Len(due))]]

RECURSIVE ClocksOn(_)
ClocksOn(nodes) ==
    IF nodes = {} THEN {Zero}
    ELSE LET n == CHOOSE m \in nodes : TRUE IN {[c EXCEPT ![n] = i] : c \in ClocksOn(nodes \ {n}), i \in 0..Len(history[n])}
Clocks == {clock \in ClocksOn(Nodes) : IsCausal(clock)}
Prefixes(seq) == {SubSeq(seq, 1, i) : i \in 0..Len(seq)}

Types == [seen |-> "value", update |-> "value", clock |-> "value", changes |-> "value", more |-> "value"]
Domains == [seen    |-> Clocks,
            update  |-> Updates,
            clock   |-> Clocks,
            changes |-> UNION {Prefixes(Due(n, clock)) : n \in Nodes, clock \in Clocks},
            more    |-> BOOLEAN]

\* For MergedView.cfg: two updates of one key, or one of two keys, whose changes can take two events.
Small == Cardinality(UNION {{tag} \X DOMAIN Made(tag).update : tag \in Tags(Everything)}) <= 2
-----------------------------------------------------------------------------
(* What a provider promises once faults stop. A model has finitely many     *)
(* updates, so this says that each one that is not lost reaches every node. *)
UpdatesReachEveryNode == \A n \in Nodes : []<>(stream[n] = [open |-> TRUE, clock |-> Everything, owed |-> <<>>])

Progress(sending) == UpdatesReachEveryNode

\* A provider owes nothing for an update that it was not given, so a model may hold back any.
Urgent(n, e) == FALSE
-----------------------------------------------------------------------------
(* What one node can see of a stream. The host runs this on every link.     *)
LocalInit == [open |-> FALSE, clock |-> Zero, more |-> FALSE]

LocalAllows(s, e) ==
    IF e.event = "Propose"
    THEN /\ s.open
         /\ \A a, b \in Nodes : e.seen[a] > s.clock[a] /\ e.seen[b] > s.clock[b] => a = b
    ELSE /\ e.more \in BOOLEAN
         /\ Covers(e.clock, s.clock)
         /\ s.open => Covers(s.clock, e.clock) = s.more

LocalNext(s, e) == IF e.event = "Propose" THEN s ELSE [open |-> TRUE, clock |-> [n \in Nodes |-> e.clock[n]], more |-> e.more]
=============================================================================
