------------------------------ MODULE Commands ------------------------------
(* What Redis's commands mean in a view of MergedView.                       *)
(*                                                                           *)
(* A command is [type, counter, lo, hi, keys, amount]. The name that it is   *)
(* about has the key counter as a counter, and the keys from lo up to hi as  *)
(* a set. keys are those of the members that it lists. A result is           *)
(* [kind, value].                                                            *)
EXTENDS Integers, Sequences, FiniteSets, TLC, OrderedMap

CONSTANTS Nodes,
          MaxCount   \* no counter passes it, in either direction

\* A node cannot know what the others are adding, so each keeps to a part of the range. The spare part
\* leaves room for the difference of two shares.
MaxShare == MaxCount \div (Cardinality(Nodes) + 1)

RECURSIVE Sum(_, _)
Sum(shares, nodes) == IF nodes = {} THEN 0 ELSE LET n == CHOOSE m \in nodes : TRUE IN shares[n] + Sum(shares, nodes \ {n})
Count(shares) == Sum(shares, DOMAIN shares)

Lookup(map, key, otherwise) == IF key \in DOMAIN map THEN map[key] ELSE otherwise

\* It halves the range, so that the depth of the recursion does not limit the number of changes.
RECURSIVE ChangedRange(_, _, _, _)
ChangedRange(view, changes, first, last) ==
    IF first > last THEN view
    ELSE IF first < last
    THEN LET middle == (first + last) \div 2 IN ChangedRange(ChangedRange(view, changes, first, middle), changes, middle + 1, last)
    ELSE LET key == changes[first][1] value == changes[first][2] IN
         IF SubSeq(key, 1, 1) = "c" \/ value THEN MapPut(view, key, value) ELSE MapDelete(view, key)

Changed(view, changes) == ChangedRange(view, changes, 1, Len(changes))
-----------------------------------------------------------------------------
(* Work is [view, update, results]: the view as the commands so far would    *)
(* leave it, and the one update that does all that they did.                 *)
Begun(view) == [view |-> view, update |-> <<>>, results |-> <<>>]

Giving(work, kind, value) == [work EXCEPT !.results = Append(@, [kind |-> kind, value |-> value])]

Marked(work, keys, present) ==
    LET marks == [key \in keys |-> present] IN
    [work EXCEPT !.view = Changed(@, MapRange(marks, "", "", 0)), !.update = marks @@ @]

Incremented(work, key, amount, node) ==
    LET shares == Lookup(work.view, key, <<>>)
        share == Lookup(shares, node, 0)
        after == (node :> share + amount) @@ shares
    IN  IF amount > MaxShare - share \/ amount < -MaxShare - share THEN Giving(work, "overflow", 0)
        ELSE Giving([work EXCEPT !.view = MapPut(@, key, after), !.update = MapPut(@, key, Lookup(@, key, 0) + amount)],
                      "integer", Count(after))

\* Two nodes may make one name a set and a counter at once. It is then both, and neither is lost.
Executed(work, command, node) ==
    LET size == MapCount(work.view, command.lo, command.hi)
        isCounter == command.counter \in DOMAIN work.view
        listed == {command.keys[i] : i \in DOMAIN command.keys}
        present == {key \in listed : key \in DOMAIN work.view}
    IN  IF command.type \in {"incrby", "get"}
        THEN CASE size > 0 /\ ~isCounter  -> Giving(work, "wrongtype", 0)
               [] command.type = "incrby" -> Incremented(work, command.counter, command.amount, node)
               [] isCounter               -> Giving(work, "count", Count(work.view[command.counter]))
               [] OTHER                   -> Giving(work, "missing", 0)
        ELSE CASE size = 0 /\ isCounter      -> Giving(work, "wrongtype", 0)
               \* Adding a member that is there gives it a new tag, which wins over a remove elsewhere.
               [] command.type = "sadd"      -> Giving(Marked(work, listed, TRUE), "integer", Cardinality(listed \ present))
               [] command.type = "srem"      -> Giving(Marked(work, present, FALSE), "integer", Cardinality(present))
               [] command.type = "sismember" -> Giving(work, "integer", Cardinality(present))
               [] command.type = "scard"     -> Giving(work, "integer", size)
               [] command.type = "smembers"  -> Giving(work, "members", MapRange(work.view, command.lo, command.hi, 0))

RECURSIVE ExecutedFrom(_, _, _, _)
ExecutedFrom(work, commands, i, node) ==
    IF i > Len(commands) THEN work ELSE ExecutedFrom(Executed(work, commands[i], node), commands, i + 1, node)
=============================================================================
