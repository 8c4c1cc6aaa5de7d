------------------------------ MODULE Rationing ------------------------------
(* For simulation. A random walk that may fail at every step commits almost  *)
(* nothing, so each kind of fault is allowed only on some of its steps.      *)
EXTENDS Liveness

Every(steps) == TLCGet("level") % steps = 0

RationedLoss == Every(7)

RationedFaults ==
    /\ crashes' # crashes => Every(97)
    /\ (\E n \in Nodes : TimesOut(n)) => Hopeless \/ Every(11)
    /\ (\E n \in Nodes : role'[n] = "probing" /\ role[n] = "probing" /\ ~(votes[n] \subseteq votes'[n])) => Every(11)

RationedConsumers(n, e) == BoundedConsumers(n, e) /\ (e.event = "Resume" \/ Every(13))
=============================================================================
