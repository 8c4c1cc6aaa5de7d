---- MODULE SequencesExtTheorems ----
\* Proofs are skipped, so the theorems of this module are left out.
EXTENDS Integers, Sequences
====
