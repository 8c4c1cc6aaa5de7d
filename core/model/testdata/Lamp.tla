---- MODULE Lamp ----
\* The model of temporal_test.go, which writes the configurations.
CONSTANTS FlipIs, FinishIs
VARIABLES on, done
vars == <<on, done>>

Init == on = FALSE /\ done = FALSE
Flip == ~done /\ on' = ~on /\ UNCHANGED done
Finish == ~done /\ on /\ done' = TRUE /\ UNCHANGED on
Next == Flip \/ Finish \/ (done /\ UNCHANGED vars)
Fair(kind, A) == IF kind = "weak" THEN WF_vars(A) ELSE IF kind = "strong" THEN SF_vars(A) ELSE TRUE
Spec == Init /\ [][Next]_vars /\ Fair(FlipIs, Flip) /\ Fair(FinishIs, Finish)

StartsOff == ~on
StartsOn == on
DoneIsOn == [](~done \/ on)
NeverDone == []~done
Lights == <>on
Finishes == <>done
OnAgain == []<>on
OffAgain == []<>~on
StaysOn == <>[]on
OffLeadsToOn == ~on ~> on
OnLeadsToDone == on ~> done
CanFlip == [](done \/ ENABLED Flip)
CanFinish == []ENABLED Finish
Offered == <>ENABLED Finish
Both == <>on /\ <>done
Termination == <>~ENABLED <<Next>>_vars
\* TLA+ has no until. These say the same of this model, in which done comes only after on.
UndoneUntilOn == <>on
UndoneUntilDone == <>done
====
