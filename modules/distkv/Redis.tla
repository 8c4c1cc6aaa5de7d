-------------------------------- MODULE Redis --------------------------------
(* What Redis's commands do to the store of Operations. One that changes     *)
(* something adds one to the revision, as a request of etcd's does.          *)
(*                                                                           *)
(*   type      fields                      result                            *)
(*   "GET"     keys; it is MGET too        <<value>> or <<>> for each        *)
(*   "EXISTS"  keys                        how many do                       *)
(*   "DEL"     keys                        how many went                     *)
(*   "INCR"    key                         the new value                     *)
(*   "SET"     pairs; it is MSET too       whether it stored them            *)
(*             condition: "always", "absent" or "present"                    *)
EXTENDS Operations, Decimal, FiniteSets

Result(revision, changes, result) == Answer(changes, "", IF changes = <<>> THEN revision ELSE revision + 1, result)

Stored(map, revision, key, value) == Storing(map, revision + 1, key, value)

Get(map, revision, keys) ==
    Result(revision, <<>>, [i \in DOMAIN keys |-> IF keys[i] \in DOMAIN map THEN <<map[keys[i]].value>> ELSE <<>>])

Present(map, keys) == SelectSeq(keys, LAMBDA key : key \in DOMAIN map)

\* A key that is named twice counts twice here, and once in Del.
Exists(map, revision, keys) == Result(revision, <<>>, Len(Present(map, keys)))

Set(map, revision, pairs, condition) ==
    IF condition = "always" \/ \A i \in DOMAIN pairs : (pairs[i][1] \in DOMAIN map) = (condition = "present")
    THEN Result(revision, [i \in DOMAIN pairs |-> Stored(map, revision, pairs[i][1], pairs[i][2])], TRUE)
    ELSE Result(revision, <<>>, FALSE)

Del(map, revision, keys) ==
    LET found == Present(map, keys)
    IN  Result(revision, [i \in DOMAIN found |-> [type |-> "remove", key |-> found[i]]], Cardinality({found[i] : i \in DOMAIN found}))

Incr(map, revision, key) ==
    LET old == IF key \in DOMAIN map THEN map[key].value ELSE "0" IN
    IF ~IsInteger(old) THEN Answer(<<>>, "not an integer", revision, <<>>)
    ELSE IF old = Greatest THEN Answer(<<>>, "overflow", revision, <<>>)
    ELSE LET new == Successor(old) IN Result(revision, <<Stored(map, revision, key, new)>>, new)

\* The changes that one command makes, and its reply.
Obey(map, revision, command) ==
    CASE command.type = "GET"    -> Get(map, revision, command.keys)
      [] command.type = "EXISTS" -> Exists(map, revision, command.keys)
      [] command.type = "SET"    -> Set(map, revision, command.pairs, command.condition)
      [] command.type = "DEL"    -> Del(map, revision, command.keys)
      [] command.type = "INCR"   -> Incr(map, revision, command.key)

\* What is left of room after the keys' values. It loads none once that is negative.
RECURSIVE RoomAfter(_, _, _)
RoomAfter(map, keys, room) ==
    IF room < 0 \/ keys = <<>> THEN room
    ELSE IF Len(keys) = 1 THEN (IF keys[1] \in DOMAIN map THEN room - Len(map[keys[1]].value) ELSE room)
    ELSE LET half == Len(keys) \div 2
         IN  RoomAfter(map, SubSeq(keys, half + 1, Len(keys)), RoomAfter(map, SubSeq(keys, 1, half), room))

\* A pipeline's commands run in turn, and its result is their replies. It stops before one that would take the
\* values read beyond its room, in bytes. Otherwise a short request could exhaust every replica's memory.
RECURSIVE ObeyAll(_, _, _, _)
ObeyAll(map, revision, commands, room) ==
    LET left == IF commands # <<>> /\ Head(commands).type = "GET" THEN RoomAfter(map, Head(commands).keys, room) ELSE room IN
    IF commands = <<>> \/ left < 0 THEN Answer(<<>>, "", revision, <<>>)
    ELSE LET first == Obey(map, revision, Head(commands))
             rest == ObeyAll(Changed(map, first.changes), first.reply.revision, Tail(commands), left)
         IN  Answer(first.changes \o rest.changes, "", rest.reply.revision, <<first.reply>> \o rest.reply.result)
Pipeline(map, revision, op) == ObeyAll(map, revision, op.commands, op.room)
=============================================================================
