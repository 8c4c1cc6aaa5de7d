---- MODULE Naturals ----
\* Its operators are built in.
====
