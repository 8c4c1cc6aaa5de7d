---- MODULE FairPlus ----
\* The step is enabled again and again, but never for good.
\* expect: ok 4
\* config: PROPERTY Enters
(* --mpcal FairPlus {
archetype Door(ref open) { swing: while (TRUE) { open := ~open } }
archetype Guest(ref open) { enter:+ await open }
variables door = FALSE;
fair process (d = 1) == instance Door(ref door);
fair process (g = 2) == instance Guest(ref door);
} *)
Enters == <>(pc[2] = "Done")
====
