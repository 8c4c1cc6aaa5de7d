---- MODULE AssertFirst ----
\* A false assert counts even if an await would then have discarded the step.
\* expect: assertion
EXTENDS Integers, TLC
(* --mpcal AssertFirst {
variables x = 0;
process (p = 1) { a: x := 1; b: either { x := 2 } or { assert x = 0; await x = 0 } }
} *)
====
