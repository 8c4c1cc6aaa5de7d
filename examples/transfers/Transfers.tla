---- MODULE Transfers ----
\* Two tellers move money between two accounts, in opposite directions, while a clock ticks.
\* Unless they lock the accounts in one order they can block each other, and the clock hides that from the deadlock check.
EXTENDS Naturals
CONSTANT Ordered

First(teller) == IF Ordered THEN 1 ELSE teller
Second(teller) == 3 - First(teller)

(* --algorithm Transfers {
variables locked = {}, hour = 0;

process (Teller \in 1..2) {
    first:
        while (TRUE) {
            await First(self) \notin locked;
            locked := locked \cup {First(self)};

            second:
                await Second(self) \notin locked;
                locked := locked \cup {Second(self)};
            release:
                locked := locked \ {1, 2};
        }
}

process (Clock = 3) {
    tick:
        while (TRUE) {
            hour := (hour + 1) % 12;
        }
}
} *)
====
