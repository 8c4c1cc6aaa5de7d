------------------------------ MODULE Reference ------------------------------
(* The store that histories are held against: two registers and a revision. *)
(* It shares nothing with the spec, and takes Redis's commands as the lines *)
(* of words that a client types.                                            *)
EXTENDS Integers, Sequences, FiniteSets, TLC

Key == "k"
Other == "m"
Absent == ""
Empty == [values |-> Key :> Absent @@ Other :> Absent, revision |-> 1]

Written(state, values) == [values |-> values @@ state.values, revision |-> state.revision + 1]

Int64Max == "9223372036854775807"

PipelineNames == {"SET", "SETNX", "SETXX", "SETMAX", "MSET", "DEL", "INCR", "GET", "MGET", "EXISTS", "MIXED"}

Script(name, v) ==
    CASE name = "SET"    -> << <<"SET", Other, v>> >>
      [] name = "SETNX"  -> << <<"SET", Key, v, "NX">> >>
      [] name = "SETXX"  -> << <<"SET", Key, v, "XX">> >>
      [] name = "SETMAX" -> << <<"SET", Key, Int64Max>> >>
      [] name = "MSET"   -> << <<"MSET", Key, "lost", Other, v, Key, "9">> >>
      [] name = "DEL"    -> << <<"DEL", Key, Other, Key>> >>
      [] name = "INCR"   -> << <<"INCR", Key>> >>
      [] name = "GET"    -> << <<"GET", Key>> >>
      [] name = "MGET"   -> << <<"MGET", Other, Key>> >>
      [] name = "EXISTS" -> << <<"EXISTS", Key, Other, Key>> >>
      [] name = "MIXED"  -> << <<"GET", Key>>, <<"INCR", Key>>, <<"DEL", Other>>, <<"INCR", Other>>, <<"MGET", Key, Other>> >>

\* The store after one line, and the reply.
AfterLine(state, line) ==
    LET verb == line[1]
        args == Tail(line)
        old == state.values[args[1]]
        held == {i \in DOMAIN args : state.values[args[i]] # Absent}
        Reply(next, error, result) == [state |-> next, said |-> [error |-> error, revision |-> next.revision, result |-> result]]
    IN  CASE verb \in {"GET", "MGET"} -> Reply(state, "", [i \in DOMAIN args |-> IF i \in held THEN <<state.values[args[i]]>> ELSE <<>>])
          [] verb = "EXISTS" -> Reply(state, "", Cardinality(held))
          [] verb = "SET" ->
                IF Len(args) = 3 /\ args[3] = (IF old = Absent THEN "XX" ELSE "NX") THEN Reply(state, "", FALSE)
                ELSE Reply(Written(state, args[1] :> args[2]), "", TRUE)
          [] verb = "MSET" -> Reply(Written(state, args[5] :> args[6] @@ args[3] :> args[4] @@ args[1] :> args[2]), "", TRUE)
          [] verb = "DEL" ->
                LET gone == {args[i] : i \in held}
                IN  Reply(IF gone = {} THEN state ELSE Written(state, [key \in gone |-> Absent]), "", Cardinality(gone))
          [] verb = "INCR" ->
                LET numbers == IF old = Absent THEN {0} ELSE {n \in 1..20 : ToString(n) = old}
                    new == ToString((CHOOSE n \in numbers : TRUE) + 1)
                IN  IF old = Int64Max THEN Reply(state, "overflow", <<>>)
                    ELSE IF numbers = {} THEN Reply(state, "not an integer", <<>>)
                    ELSE Reply(Written(state, args[1] :> new), "", new)

\* The bytes that one request may read: enough for most scripts, and not for all.
Room == 3

RECURSIVE Joined(_, _)
Joined(state, keys) == IF keys = <<>> THEN "" ELSE state.values[Head(keys)] \o Joined(state, Tail(keys))
Shown(state, line) == IF line[1] \in {"GET", "MGET"} THEN Joined(state, Tail(line)) ELSE ""

RECURSIVE AfterLines(_, _, _)
AfterLines(state, lines, shown) ==
    IF lines = <<>> \/ Len(shown \o Shown(state, Head(lines))) > Room THEN [state |-> state, said |-> <<>>]
    ELSE LET first == AfterLine(state, Head(lines))
             rest == AfterLines(first.state, Tail(lines), shown \o Shown(state, Head(lines)))
         IN  [rest EXCEPT !.said = <<first.said>> \o @]
-----------------------------------------------------------------------------
(* Two of etcd's requests that show what they find. "swap" reads the first  *)
(* key and puts Other, and "drain" deletes both. They have room for one     *)
(* pair of any length, or for two whose values come to ValueRoom bytes.     *)
BoundedNames == {"swap", "drain"}
ValueRoom(name) == IF name = "swap" THEN 1 ELSE 2

AfterBounded(state, name, v) ==
    LET held == SelectSeq(<<Key, Other>>, LAMBDA key : state.values[key] # Absent)
        shown == IF name = "drain" \/ held = <<>> THEN held ELSE <<held[1]>> \o SelectSeq(held, LAMBDA key : key = Other)
        said == Joined(state, shown)
    IN  IF Len(shown) = 2 /\ Len(said) > ValueRoom(name) THEN [state |-> state, said |-> "no room"]
        ELSE [said |-> said,
              state |-> IF name = "swap" THEN Written(state, Other :> v)
                        ELSE IF held = <<>> THEN state ELSE Written(state, Empty.values)]
-----------------------------------------------------------------------------
(* Each of etcd's requests returns the value that it found under Key.       *)
Expected(state, request) ==
    IF request.name \in PipelineNames THEN AfterLines(state, Script(request.name, request.value), "")
    ELSE IF request.name \in BoundedNames THEN AfterBounded(state, request.name, request.value)
    ELSE LET found == state.values[Key] IN
         [said |-> found,
          state |-> CASE request.name = "put" -> Written(state, Key :> request.value)
                      [] request.name = "create" /\ found = Absent -> Written(state, Key :> request.value)
                      [] request.name = "delete" /\ found # Absent -> Written(state, Key :> Absent)
                      [] OTHER -> state]
=============================================================================
