---- MODULE TLC ----
\* Its operators are built in.
====
