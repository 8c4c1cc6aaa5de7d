---- MODULE Meanings ----
EXTENDS Naturals
VARIABLE x
Twice(F(_), a) == F(F(a))
A == Len(<<>>)                     \* ERROR Len: it comes with EXTENDS Sequences
B == Twise(1)                      \* ERROR Twise: did you mean Twice?
C == Twice(1, 2)                   \* ERROR 1: an operator that takes 1 argument
D == D + 1                         \* ERROR D + 1: must first be declared RECURSIVE
A == 2                             \* ERROR A: already defined
E == (x')'                         \* ERROR x: what is primed
Rec == [a |-> 1, a |-> 2]            \* ERROR a |-> 2: already has a field
G == @                             \* ERROR @: only in the new value of an EXCEPT
ASSUME x = 1                       \* ERROR ASSUME: must be constant
AXIOM \A s : s = s
H == +(1, 2) + x.SF_field
---- MODULE Inner ----
CONSTANT Size
After == 1
====
After == 2
I == INSTANCE Inner                \* ERROR Inner: needs a value for Size
J == INSTANCE Inner WITH Size <- 1, Sise <- 2 \* ERROR Sise: did you mean Size?
K == INSTANCE Nowhere              \* ERROR Nowhere: cannot find module
====
