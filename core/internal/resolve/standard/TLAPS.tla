---- MODULE TLAPS ----
\* Proofs are skipped, so the names of provers and tactics are left out.
====
