---- MODULE Integers ----
\* Its operators are built in.
EXTENDS Naturals
====
