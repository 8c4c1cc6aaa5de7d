---- MODULE M ----
\* Each assumption is true, and is evaluated both with and without folding.
EXTENDS Integers, Sequences, FiniteSets, Bags, TLC, Randomization
CONSTANTS a, b

ASSUME (-7) \div 2 = -4 /\ (-7) % 3 = 2 /\ 2^10 = 1024 /\ 3..2 = {} /\ 7 - 2 - 1 = 4
ASSUME (FALSE => 1 \div 0 = 1) /\ (TRUE \/ Head(<<>>)) /\ ~(FALSE /\ <<>>[1])
ASSUME (TRUE <=> ~FALSE) /\ BOOLEAN = {TRUE, FALSE}
ASSUME (CASE 1 = 2 -> "x" [] 1 = 1 -> "y" [] 2 = 2 -> "z") = "y"
ASSUME a # b /\ a # 1 /\ a # {a} /\ a \notin Nat /\ a \notin {1, 2}

ASSUME SUBSET {1, 2} = {{}, {1}, {2}, {1, 2}} /\ UNION {{1}, {2, 3}, {}} = 1..3
ASSUME {x + y : x \in 1..2, y \in {10, 20}} = {11, 12, 21, 22}
ASSUME {<<x, y>> \in (1..2) \X (1..2) : x < y} = {<<1, 2>>}
ASSUME Cardinality({1} \X {2, 3} \X {4}) = 2 /\ <<<<1, 2>>, 4>> \in ({1} \X {2}) \X {4}
ASSUME Cardinality([1..3 -> BOOLEAN]) = 8 /\ [{} -> {}] = {<<>>} /\ [{1} -> {}] = {}
ASSUME [k : 1..2, v : {"x"}] = {[k |-> 1, v |-> "x"], [v |-> "x", k |-> 2]}
ASSUME (CHOOSE x \in {3, 1, 2} : x > 1) = 2 /\ (CHOOSE s \in SUBSET (1..3) : 3 \in s) = {3}
ASSUME \A <<x, y>> \in {<<1, 2>>, <<3, 4>>}, z \in {1} : x + z = y
Pairs == {<<1, 2>>, <<2, 1>>, <<1>>, <<1, 2, 3>>, [k |-> 1, v |-> 2], a}
ASSUME {<<x, y>> \in (1..3) \X (1..3) : <<x, y>> \in Pairs} = {<<1, 2>>, <<2, 1>>}
ASSUME IsFiniteSet(1..3) /\ ~IsFiniteSet(Nat)

\* Membership lists nothing.
ASSUME 5 \in Nat \ {0} /\ -1 \notin Nat /\ "x" \in STRING /\ <<1, -1>> \in Nat \X Int
ASSUME <<{1}, {}>> \in Seq(SUBSET Nat) /\ [x \in 1..40 |-> x] \in [1..40 -> Nat] /\ {1, 50} \in SUBSET (1..99)
ASSUME 4 \in {n \in Nat : n % 2 = 0} /\ [v |-> 3] \notin [v : {n \in Nat : n % 2 = 0}]
ASSUME (1..4) \cap {n \in Nat : n > 2} = {3, 4} /\ (1..4) \ {n \in Nat : n > 2} = {1, 2}
ASSUME <<1, 2>> \in {f \in UNION {[1..n -> 1..2] : n \in 0..2} : f[2] = 2}

ASSUME [x \in 1..2 |-> x * x] = <<1, 4>> /\ [x \in {"k"} |-> 1] = [k |-> 1] /\ [x \in {} |-> 1] = <<>>
ASSUME [x, y \in 1..2 |-> x - y][2, 1] = 1 /\ [n \in Nat |-> n + 1][41] = 42
ASSUME [<<1, <<2, 3>>>> EXCEPT ![2][1] = @ + 5, ![2][2] = @ * 2, ![1] = 0] = <<0, <<7, 6>>>>
ASSUME [<<1>> EXCEPT ![1] = @ + 1, ![1] = @ * 5] = <<10>> /\ [<<1>> EXCEPT ![2] = 9] = <<1>>
ASSUME (1 :> "x" @@ 1 :> "y" @@ 2 :> "z") = <<"x", "z">> /\ DOMAIN (a :> 1 @@ b :> 2) = {a, b}

ASSUME Append(<<1>>, 2) \o <<3>> = <<1, 2, 3>> /\ Head(<<4, 5>>) = 4 /\ Tail(<<4, 5>>) = <<5>>
ASSUME SubSeq(<<1, 2, 3>>, 2, 3) = <<2, 3>> /\ SubSeq(<<1>>, 5, 4) = <<>>
ASSUME SelectSeq(<<1, 2, 3>>, LAMBDA x : x # 2) = <<1, 3>> /\ SortSeq(<<2, 3, 1>>, >) = <<3, 2, 1>>
ASSUME "ab" \o "c" = "abc" /\ Len("abc") = 3 /\ SubSeq("abc", 2, 2) = "b" /\ Tail("abc") = "bc"
ASSUME ToString(<<1, "x", {TRUE}>>) = "<<1, \"x\", {TRUE}>>" /\ Cardinality(Permutations(1..4)) = 24
ASSUME RandomElement(1..3) \in 1..3 /\ TLCEval(2) = 2 /\ Assert(TRUE, "never") /\ Print("x", 1) = 1
ASSUME TLCSet(1, {2}) /\ TLCGet(1) = {2}
ASSUME Cardinality(RandomSubset(3, 1..9)) = 3 /\ RandomSetOfSubsets(4, 2, 1..5) \subseteq SUBSET (1..5)

Two == SetToBag({"x"}) (+) SetToBag({"x", "y"})
ASSUME Two = [x |-> 2, y |-> 1] /\ Two (-) SetToBag({"x", "y"}) = [x |-> 1] /\ IsABag(Two) /\ ~IsABag(<<0>>)
ASSUME BagCardinality(Two) = 3 /\ CopiesIn("z", Two) = 0 /\ BagIn("y", Two) /\ BagToSet(Two) = {"x", "y"}
ASSUME BagUnion({Two, SetToBag({"y"})}) = [x |-> 2, y |-> 2] /\ BagOfAll(LAMBDA e : 1, Two) = <<3>>
ASSUME Cardinality(SubBag(Two)) = 6 /\ EmptyBag \sqsubseteq Two /\ ~(Two \sqsubseteq EmptyBag)

fib[n \in Nat] == IF n < 2 THEN n ELSE fib[n - 1] + fib[n - 2]
choose[n, k \in Nat] == IF k = 0 \/ k = n THEN 1 ELSE choose[n - 1, k - 1] + choose[n - 1, k]
ASSUME fib[20] = 6765 /\ choose[10, 5] = 252

RECURSIVE Even(_), Odd(_)
Even(n) == n = 0 \/ Odd(n - 1)
Odd(n) == n # 0 /\ Even(n - 1)
ASSUME Even(100) /\ ~Odd(8)

Fold(F(_, _), start, seq) ==
    LET RECURSIVE From(_)
        From(i) == IF i > Len(seq) THEN start ELSE F(seq[i], From(i + 1))
    IN  From(1)
x ++ y == x * 10 + y
ASSUME Fold(+, 0, <<1, 2, 3>>) = 6 /\ Fold(++, 0, <<1, 2>>) = 30
ASSUME Fold(LAMBDA s, n : n + Fold(LAMBDA i, j : i * j, 1, s), 0, <<<<2, 3>>, <<4>>>>) = 10

\* An argument that is not used is not evaluated, by a recursive operator either.
RECURSIVE Last(_, _)
Last(seq, before) == IF seq = <<>> THEN before ELSE Last(Tail(seq), Head(seq))
ASSUME Last(<<1, 2>>, Head(<<>>)) = 2 /\ LET unused == 1 \div 0 IN TRUE
====
