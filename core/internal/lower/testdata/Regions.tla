Text before the header is ignored: (* " --mpcal
---- MODULE Regions ----
\* Stale regions mean nothing, and the algorithm sees what precedes its translation.
\* expect: ok 5
\* config: INVARIANT Bounded
EXTENDS Naturals
(* Prose comes first.
--mpcal Regions { (* nested (* twice *) *)
  archetype Up(ref x) { up: while (x < Top) { x := x + 1 } } \* to the end of the line }
  variables n = 0;
  process (u = 1) == instance Up(ref n);
}
\* BEGIN PLUSCAL TRANSLATION (stale)
--algorithm Regions { variables old = 0; { a: old := 1 } }
\* END PLUSCAL TRANSLATION
*)
Top == 3
\* BEGIN TRANSLATION (chksum(pcal) = "0")
VARIABLE old
Init == this is not even TLA+
\* END TRANSLATION and more
Bounded == n <= Top
====
