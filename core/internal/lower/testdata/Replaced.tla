---- MODULE Replaced ----
\* In MPCal the user's own Terminating and Termination, before the algorithm or after it, replace the generated ones.
\* expect: ok 2
\* warning: would define Terminating
\* config: INVARIANT Own
Terminating == "mine"
(* --mpcal Replaced { process (p = 1) { only: skip } } *)
Termination == "mine too"
Own == <<Terminating, Termination>> = <<"mine", "mine too">>
====
