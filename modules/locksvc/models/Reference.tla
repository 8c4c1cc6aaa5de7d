----------------------------- MODULE Reference -----------------------------
(* What a decided order means, in terms that share nothing with Claims.     *)
(* All claims stand in one line. One holds its locks exactly when no claim  *)
(* ahead of it wants any of them.                                           *)
EXTENDS Integers, Sequences

Elements(sequence) == {sequence[i] : i \in DOMAIN sequence}
Last(sequence) == sequence[Len(sequence)]

StateIn(line, name) ==
    IF \A c \in Elements(line) : c.claim # name THEN "gone"
    ELSE LET place == CHOOSE i \in DOMAIN line : line[i].claim = name
         IN  IF \E i \in 1..place - 1 : line[i].locks \cap line[place].locks # {} THEN "waiting" ELSE "held"

ClaimsOn(line, lock) == LET some == SelectSeq(line, LAMBDA c : lock \in c.locks) IN [i \in DOMAIN some |-> some[i].claim]

(* A moment is the line after one operation: its leases so far, the index   *)
(* of its command, the number of its call (or 0), and what that call hears. *)
(* A token is good for as long as the claim of the call that heard it.      *)
AfterOp(now, op, capacity) ==
    LET own == {c \in Elements(now.line) : c.claim = op.claim}
        Refused(why) == [now EXCEPT !.call = op.call, !.hears = why]
        Becomes(line, leases) == [now EXCEPT !.call = op.call, !.line = line, !.leases = @ + leases, !.hears = StateIn(line, op.claim)]
        Longer(c) == [c EXCEPT !.lease = now.leases + 1, !.calls = @ \cup {op.call}]
        Extended == Becomes([i \in DOMAIN now.line |-> IF now.line[i] \in own THEN Longer(now.line[i]) ELSE now.line[i]], 1)
    IN  CASE op.kind = "release" -> Becomes(SelectSeq(now.line, LAMBDA c : c \notin own), 0)
          [] op.kind = "renew" -> IF \E c \in own : op.heardBy \in c.calls THEN Extended ELSE Refused("gone")
          [] op.kind = "acquire" /\ own # {} -> IF \A c \in own : c.locks = Elements(op.locks) THEN Extended ELSE Refused("conflict")
          [] op.kind = "acquire" /\ own = {} ->
                IF Len(now.line) = capacity THEN Refused("full")
                ELSE Becomes(Append(now.line, Longer([claim |-> op.claim, locks |-> Elements(op.locks), lease |-> 0, calls |-> {}])), 1)

RECURSIVE AfterOps(_, _, _)
AfterOps(moments, ops, capacity) ==
    IF ops = <<>> THEN moments ELSE AfterOps(Append(moments, AfterOp(Last(moments), Head(ops), capacity)), Tail(ops), capacity)

\* A command counts the first time that it is decided, unless that is after one from a later life of its node.
LaterLife(a, b) == IF a.generation = b.generation THEN a.incarnation > b.incarnation ELSE a.generation > b.generation
Counts(cmd, earlier) == \A e \in Elements(earlier) : e # cmd /\ (e.id.node = cmd.id.node => ~LaterLife(e.id, cmd.id))

\* Every moment of an order.
RECURSIVE Moments(_, _, _)
Moments(first, commands, capacity) ==
    IF commands = <<>> THEN <<first>>
    ELSE LET earlier == SubSeq(commands, 1, Len(commands) - 1)
             cmd == IF Counts(Last(commands), earlier) THEN Last(commands) ELSE [ops |-> <<>>, overdue |-> {}]
             moments == AfterOps(Moments(first, earlier, capacity), cmd.ops, capacity)
         IN  Append(moments, [Last(moments) EXCEPT !.call = 0, !.index = Len(commands),
                                  !.line = SelectSeq(@, LAMBDA c : [claim |-> c.claim, stamp |-> c.lease] \notin cmd.overdue)])
=============================================================================
