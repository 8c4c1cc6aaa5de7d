-------------------------------- MODULE Door --------------------------------
(* A door that opens some time after a badge is shown, or when it is forced. *)
EXTENDS TemporalPatterns
CONSTANT MayBeForced

(* --fair algorithm Door {
  variables badge = FALSE, open = FALSE;
  {
    idle:   while (TRUE) {
              either { badge := TRUE } or { await MayBeForced };
    hide:     badge := FALSE;
    unlock:   open := TRUE;
    shut:     open := FALSE
            }
  }
} *)

BadgeOpens == Response(badge, open)
DoorShuts == Response(open, ~open)

\* The badge is gone when the door opens, so precedence needs a history variable.
VARIABLE shown
Watched == /\ Init /\ shown = Latch(FALSE, badge, FALSE)
           /\ [][Next /\ shown' = Latch(shown, badge', FALSE)]_<<vars, shown>>
           /\ WF_vars(Next)
BadgeComesFirst == Precedence(shown, open)
=============================================================================
