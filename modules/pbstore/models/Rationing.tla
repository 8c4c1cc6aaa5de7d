------------------------------ MODULE Rationing ------------------------------
(* For simulation: a walk needs calm steps between its faults to get far.    *)
EXTENDS Bounds, TLC

Every(steps) == TLCGet("level") % steps = 0

RationedLoss == Every(7)
RationedCrashes == crashes' # crashes => TLCGet("level") % 151 < 4
RationedConsumers(n, e) == BoundedConsumers(n, e) /\ (e.event = "Resume" \/ Every(13))
=============================================================================
