---- MODULE NoYield ----
\* A read that ends without a yield is an error only once it is reached.
\* expect: assertion
EXTENDS Integers, TLC
(* --mpcal NoYield {
mapping macro Positive { read { if ($variable > 0) { $variable := $variable - 1; yield 1 } } write { skip } }
archetype Taker(ref stock) variables sum = 0; { take: while (TRUE) { sum := sum + stock } }
variables left = 2;
process (t = 1) == instance Taker(ref left) mapping left via Positive;
} *)
====
