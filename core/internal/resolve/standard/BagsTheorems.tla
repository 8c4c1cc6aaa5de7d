---- MODULE BagsTheorems ----
\* Proofs are skipped, so the theorems of this module are left out.
EXTENDS Bags, FiniteSets, Integers
====
