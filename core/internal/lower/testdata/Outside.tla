The PlusCal translator also finds an algorithm that is outside the module.
--algorithm Outside { variables x = 0; { a: x := 1; b: x := 2 } }
---- MODULE Outside ----
\* expect: ok 3
\* BEGIN TRANSLATION
stale
\* END TRANSLATION
====
