---- MODULE TLCExt ----
\* The operators of TLC's module of this name that do not look inside TLC.
LOCAL INSTANCE TLC

AssertEq(a, b) == IF a = b THEN TRUE ELSE Print(<<a, b>>, FALSE)
TLCNoOp(val) == val
TLCCache(expression, closure) == expression
====
