---- MODULE Cycle ----
INSTANCE First
====
---- MODULE First ----
INSTANCE Second
(* --algorithm First { { a: skip } } *)
====
---- MODULE Second ----
INSTANCE First                      \* ERROR First: uses itself
====
