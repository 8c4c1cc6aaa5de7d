---- MODULE Expressions ----
\* Each form of expression keeps its meaning when it is written out again.
\* expect: ok 7
EXTENDS Integers, Sequences, FiniteSets, TLC
(* --mpcal Expressions {
define {
  a ++ b == 10 * a + b
  a ^+ == a + 1
  RECURSIVE Even(_), Odd(_)
  Even(n) == n = 0 \/ Odd(n - 1)
  Odd(n) == n # 0 /\ Even(n - 1)
  factorial[n \in Nat] == IF n = 0 THEN 1 ELSE n * factorial[n - 1]
  Apply(F(_, _), x) == F(x, x)
  Bags == INSTANCE Bags
}
archetype Tester() variables v = [f |-> <<1, 2>>, g |-> "a\"b\\c"]; {
  sums: assert 5 - (2 - 1) = 4 /\ -(2 ^ 2) = -4 /\ (-2) ^ 2 = 4 /\ - (-1) = 1 /\ 2 * (3 \div 2) = 2 /\ (7 % 4) % 2 = 1;
  own:  assert (1 ++ 2) ++ 3 = 123 /\ 1 ++ (2 ++ 3) = 33 /\ (1 + 1)^+ = 3 /\ Even(4) /\ factorial[3] = 6;
  ops:  assert Apply(+, 3) = 6 /\ Apply(++, 3) = 33 /\ SelectSeq(<<1, 2>>, LAMBDA v1 : v1 > 1) = <<2>>;
  sets: assert /\ {(i \in {1}) : i \in 1..2} = BOOLEAN
               /\ {<<i, j>> \in (1..2) \X (1..2) : i < j} = {<<1, 2>>}
               /\ Cardinality(({1} \X {2}) \X {3} \cup {<< <<0, 0>>, 0>>}) = 2
               /\ UNION (SUBSET ({1} \cup {2})) = DOMAIN (v.f \o <<>>)
               /\ [i, j \in 1..2 |-> i - j][2, 1] = 1 /\ <<TRUE>> \in [{1} -> BOOLEAN]
               /\ [f |-> 1] \in [f : {1}] /\ Bags!BagCardinality(Bags!SetToBag({1})) = 1;
  flow: assert /\ (CASE 1 = 2 -> (CASE TRUE -> 0) [] OTHER -> 1) = 1
               /\ (IF TRUE THEN 1 ELSE 2) + 1 = 2
               /\ (\A i \in {} : FALSE) /\ ~(\E i \in {} : TRUE) /\ ((FALSE => FALSE) => TRUE)
               /\ \/ FALSE
                  \/ /\ (CHOOSE i \in 1..3 : i > 2) = 3
                     /\ LET RECURSIVE Up(_)
                            Up(i) == IF i = 0 THEN 0 ELSE 1 + Up(i - 1)
                            i ** j == i * j
                        IN Up(2) ** 2 = 4;
  edit: v := [v EXCEPT !.f = [@ EXCEPT ![1] = @ + 5], !.f[2] = @ * 2]; assert v.f = <<6, 4>> /\ v["g"] = "a\"b\\c";
        with (v1 = 1) { with (v1 = v1 + 1) { assert \E v1 \in {v1 + 1} : v1 = 3 } };
}
process (t = 1) == instance Tester();
} *)
====
