---- MODULE FiniteSetTheorems ----
\* Proofs are skipped, so the theorems of this module are left out.
EXTENDS FiniteSets, Integers, Sequences
====
