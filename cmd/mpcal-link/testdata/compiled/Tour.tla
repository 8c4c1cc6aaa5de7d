-------------------------------- MODULE Tour --------------------------------
(* Every construct that the compiler handles. The model has one behaviour as *)
(* far as `print` can tell, and the plugin must print the same.              *)
EXTENDS Integers, Sequences, FiniteSets, TLC, Bags, OrderedMap, Drawn

CONSTANTS N, Limit, Greeting, Loud, Nothing, Primes, Scale(_)

ASSUME Limit > 0

Doubled(n) == 2 * n
a ++ b == a \cup b
Twice(Op(_), n) == Op(Op(n))
Unless(skipped, otherwise, value) == IF skipped THEN otherwise ELSE value

RECURSIVE Fold(_, _, _), Even(_), Odd(_)
Fold(Op(_, _), start, list) == IF list = <<>> THEN start ELSE Fold(Op, Op(start, Head(list)), Tail(list))
Even(n) == n = 0 \/ Odd(n - 1)
Odd(n) == n # 0 /\ Even(n - 1)
fibonacci[n \in Nat] == IF n < 2 THEN n ELSE fibonacci[n - 1] + fibonacci[n - 2]
choose[n \in 0..9, k \in 0..9] == IF k = 0 \/ k >= n THEN 1 ELSE choose[n - 1, k - 1] + choose[n - 1, k]
Positive == {n \in Int : n > 0}
Digits == {n \in -9..9 : n \in Nat}
Above(bound) == {n \in Digits : n > bound}

\* Names that mean something in Go.
func(range, len) == LET nil == range + len rt == nil * 2 sp == rt IN <<nil, rt, sp>>

Ring(size) == INSTANCE Modular WITH Modulus <- size
Clock == INSTANCE Modular WITH Modulus <- 12

(* --mpcal Tour {
macro swap(left, right) { left := right || right := left }

procedure Factorial(n, ref product)
variable boxed = <<n>>;
{
multiply:
    if (n = 0) { return } else { product := product * n; call Factorial(n - 1, ref product) };
restored:
    print <<"restored", n, boxed>>;
    return
}

procedure CountDown(from, ref seen) {
count:
    seen := Append(seen, from);
    if (from > 0) { call CountDown(from - 1, ref seen); return } else { call Announce(seen); return }
}

procedure Announce(what) {
announce:
    print <<"announce", what>>;
    return
}

archetype Guide(ref mailbox[_], ref flag[_], ref tick, ref journal, ref index, offset)
variables
    i = 3, j = offset + i, truth = TRUE, set = {1, 2, 4}, list = <<5, 6, 7>>, unset,
    record = [name |-> "x", inner |-> [count |-> 1]], grid = [r \in 1..2, c \in 1..2 |-> r * c];
{
constants:
    print <<self, N, Limit, Greeting, Loud, Nothing, Primes, Scale(i), j, unset>>;
definitions:
    print <<set ++ {9}, Twice(Doubled, i), Twice(LAMBDA n : n - j, 0), Fold(+, 0, list), Even(i), Odd(i)>>;
    print <<fibonacci[60 - 50 + i], choose[6, i], func(i, j), Ring(5)!Plus(i, 4), Clock!Plus(11, i)>>;
    print <<i \in Positive, -i \in Positive, list \in Seq(Nat), record \in [name : STRING, inner : [count : Nat]]>>;
    print LET RECURSIVE Sum(_)
              Sum(n) == IF n = 0 THEN i ELSE n + Sum(n - 1)
              power[n \in 0..4] == IF n = 0 THEN 1 ELSE i * power[n - 1]
          IN  <<Sum(4), power[4], power>>;
laziness:
    print <<Unless(truth, 1, 1 \div (i - 3)), LET bad == list[i + 1] IN IF truth THEN 2 ELSE bad>>;
    print [list EXCEPT ![9] = list[9]];
    with (bad = list[i + 1], early = i) { i := i + 1; if (truth) { print early } else { print bad } };
capture:
    with (kept = Above(j - 7)) { j := j + 1; print <<kept, j \in {n \in Nat : n > i}>> };
values:
    print <<SUBSET {1, i}, UNION {set, {i}}, {1, 2} \X {"a"}, [{1, 2} -> {i}], [a : {1, 2}], Permutations({1, i})>>;
    print <<{p + q : <<p, q>> \in set \X {10}}, {<<p, q>> \in set \X set : p > q}, CHOOSE s \in SUBSET set : Cardinality(s) = 2>>;
    print <<(1 :> "a" @@ 2 :> "b") = <<"a", "b">>, [k \in {"name"} |-> 1] = [name |-> 1], DOMAIN record, DOMAIN grid>>;
    print <<-7 \div 2, (-7) \div 2, (-7) % 2, 2 ^ 10, Len(Greeting), Greeting \o "!", SubSeq(Greeting, 1, 2), ToString(list)>>;
    print <<SortSeq(<<3, 1, 2>>, >), SelectSeq(list, Odd), BagCardinality(SetToBag(set) (+) SetToBag({1})), BOOLEAN>>;
    print <<CASE i = 1 -> "one" [] i = 4 -> "four" [] OTHER -> "many", "quote \" and backslash \\ and */ and `">>;
assignment:
    swap(i, j);
    record.inner.count := 5; grid[1, 2] := 9; list[1] := list[2] || list[2] := list[1]; list[9] := 0;
    record := [record EXCEPT !.inner.count = @ + 1, !.name = @ \o "y"];
    print <<i, j, record, grid, list>>;
backtracking:
    \* Only one path gets through, and the others must leave no trace.
    either { i := 100; journal := Append(journal, "lost"); mailbox[1] := "lost"; await FALSE }
    or { with (n \in set, m \in set) { j := j + n; index := MapPut(index, ToString(n), m); await n = 4 /\ m = 2 } }
    or { with (n \in {}) { i := n } };
chosen:
    print <<i, j, journal, index>>;
    i := 1;
    call Factorial(3, ref i);
tail:
    print i;
    list := <<>>;
    call CountDown(2, ref list);
    goto loop;
skipped:
    print "never";
loop:
    while (Len(journal) < Limit) {
        await tick;
        journal := Append(journal, Len(journal));
        index := MapPut(index, SubSeq("abcdef", Len(journal), Len(journal)), Len(journal))
    };
    print <<journal, MapRange(index, "a", "", 2), MapCount(index, "", ""), MapDeleteRange(index, "b", "c"), MapDelete(index, "a")>>;
    print [room \in {-1, 0, 7, 8} |-> MapLoad([key \in {"a", "b", "c"} |-> [text |-> "xy"]], "a", "", 2, "text", 1, room)];
    flag[1] := "raised";
answer:
    await flag[1] = "lowered";
drawn:
    \* DRAWN
    print "end"
}

archetype Partner(ref flag[_]) {
lower:
    await flag[1] = "raised";
    print <<"partner", self>>;
    flag[1] := "lowered"
}

variables mailbox = [n \in 1..N |-> <<>>], flag = [n \in 1..N |-> "down"];

process (guide \in 1..N) == instance Guide(ref mailbox[_], ref flag[_], <<>>, <<>>, <<>>, 10 * guide);
process (partner = N + 1) == instance Partner(ref flag[_]);
} *)
=============================================================================
