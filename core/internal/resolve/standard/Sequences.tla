---- MODULE Sequences ----
\* Its operators are built in.
====
