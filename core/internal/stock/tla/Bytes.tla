------------------------------- MODULE Bytes -------------------------------
(* Byte strings are TLA+ strings, so Len, \o and SubSeq work on them. This  *)
(* module adds their order. The definition covers the characters below,     *)
(* which is enough for a model; mpcal-link applies it to any bytes.         *)
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences

LOCAL Alphabet == " -./0123456789:ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~"
LOCAL Rank(text, i) == CHOOSE r \in 1..Len(Alphabet) : SubSeq(Alphabet, r, r) = SubSeq(text, i, i)

\* Dictionary order, byte by byte.
BytesLess(a, b) ==
    \E i \in 1..Len(b) :
        /\ i <= Len(a) + 1
        /\ SubSeq(a, 1, i - 1) = SubSeq(b, 1, i - 1)
        /\ IF i > Len(a) THEN TRUE ELSE Rank(a, i) < Rank(b, i)
=============================================================================
