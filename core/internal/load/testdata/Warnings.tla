---- MODULE Warnings ----
Hides(a) == \E a \in {} : a                 \* WARNING a \in: hides another
(* --mpcal Warnings {
mapping macro M { read { yield $variable } write { yield $value } }
archetype A(ref f[_], ref i) { a: await f[i] } \* WARNING i]: read without its mapping macro
variables table = <<TRUE>>, index = 1;
process (p = 1) == instance A(ref table[_], ref index) mapping @1[_] via M mapping @2 via M;
} *)
\* BEGIN TRANSLATION \* WARNING \* BEGIN: so is its fairness
Spec == WF_vars(Next)
\* END TRANSLATION
====
