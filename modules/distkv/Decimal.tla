------------------------------- MODULE Decimal -------------------------------
(* Signed 64-bit integers as text, in the one spelling that Redis accepts:   *)
(* no plus sign, space or leading zero. Working on the digits needs no       *)
(* number that could overflow, here or in a checker with narrower integers.  *)
EXTENDS Integers, Sequences, Bytes

Greatest == "9223372036854775807"
Least == "-9223372036854775808"

Digits == <<"0", "1", "2", "3", "4", "5", "6", "7", "8", "9">>
Place(digit) == CHOOSE i \in DOMAIN Digits : Digits[i] = digit

CharAt(text, i) == SubSeq(text, i, i)
Leading(text) == SubSeq(text, 1, Len(text) - 1)
IsNegative(text) == Len(text) > 0 /\ CharAt(text, 1) = "-"
Magnitude(text) == SubSeq(text, 2, Len(text))

IsPositiveUpTo(text, limit) ==
    /\ Len(text) \in 1..Len(limit)
    /\ \A i \in 1..Len(text) : \E d \in DOMAIN Digits : Digits[d] = CharAt(text, i)
    /\ CharAt(text, 1) # "0"
    /\ Len(text) = Len(limit) => ~BytesLess(limit, text)

IsInteger(text) ==
    IF IsNegative(text) THEN IsPositiveUpTo(Magnitude(text), Magnitude(Least))
    ELSE text = "0" \/ IsPositiveUpTo(text, Greatest)

\* These two write zero as no digits.
RECURSIVE OneMore(_), OneLess(_)
OneMore(digits) ==
    IF digits = "" THEN "1"
    ELSE LET last == CharAt(digits, Len(digits))
         IN  IF last = "9" THEN OneMore(Leading(digits)) \o "0" ELSE Leading(digits) \o Digits[Place(last) + 1]
OneLess(digits) ==
    IF digits = "1" THEN ""
    ELSE LET last == CharAt(digits, Len(digits))
         IN  IF last = "0" THEN OneLess(Leading(digits)) \o "9" ELSE Leading(digits) \o Digits[Place(last) - 1]

Successor(text) == IF text = "-1" THEN "0" ELSE IF IsNegative(text) THEN "-" \o OneLess(Magnitude(text)) ELSE OneMore(text)
=============================================================================
