---- MODULE Reals ----
\* Its operators are built in.
EXTENDS Integers
====
