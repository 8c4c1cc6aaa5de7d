---- MODULE FiniteSets ----
\* Its operators are built in.
====
