--------------------------- MODULE SyncContracts ---------------------------
(* Threads that run in units, and hold exactly the units that they need.    *)
(* Define the constants, declare the variables, and INSTANCE this module.   *)
LOCAL INSTANCE Naturals
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC

CONSTANTS
    Threads,
    Units,
    MaxDepth,      \* the most units on one stack
    Root(_),       \* Root(t): the unit in which thread t starts
    Start(_),      \* Start(u): the first state of unit u
    Needs(_, _),   \* Needs(u, s): the other units that u needs in state s
    Steps(_, _),   \* Steps(u, s): the states to which u may go from s
    Calls(_, _),   \* Calls(u, s): pairs <<v, n>>, where u may go to state n and call unit v
    Returns(_, _)  \* Returns(u, s): the states to which u may go as it returns to its caller

VARIABLES
    state,  \* of each unit
    stack,  \* of each thread: a sequence of units, with the running one last
    realm   \* of each thread: the units that it holds

LOCAL vars == <<state, stack, realm>>

\* The mistakes below are assertions, not invariants, so that no configuration can leave them out.
LOCAL Require(condition, message, culprit) ==
    IF condition THEN TRUE ELSE Assert(FALSE, message \o ToString(culprit))

\* The least superset of `from` that holds Successors(x) for each of its elements.
LOCAL Closure(from, Successors(_)) ==
    LET RECURSIVE Grow(_)
        Grow(found) == LET more == found \cup UNION {Successors(x) : x \in found}
                       IN IF more = found THEN found ELSE Grow(more)
    IN Grow(from)

LOCAL Needed(frames, states) ==
    LET Direct(u) == LET needs == Needs(u, states[u])
                     IN IF Require(needs \subseteq Units, "Needs is not a subset of Units for ", <<u, states[u]>>)
                        THEN needs ELSE {}
    IN Closure({frames[i] : i \in DOMAIN frames}, Direct)

LOCAL Missing(t) == Needed(stack[t], state) \ realm[t]

\* Thread t lacks a unit that it needs, so it cannot run.
Waiting(t) == Missing(t) # {}

LOCAL Top(t) == stack[t][Len(stack[t])]

\* Only t has anything to release: all that its running unit needed was in t's own realm.
LOCAL Move(t, to, frames) ==
    LET states == [state EXCEPT ![Top(t)] = to]
    IN /\ state' = states
       /\ stack' = [stack EXCEPT ![t] = frames]
       /\ realm' = [realm EXCEPT ![t] = @ \cap Needed(frames, states)]

LOCAL Acquire(t) ==
    /\ Waiting(t)
    /\ \A other \in Threads : Missing(t) \cap realm[other] = {}
    /\ realm' = [realm EXCEPT ![t] = @ \cup Missing(t)]
    /\ UNCHANGED <<state, stack>>

LOCAL Finished(t) ==
    LET u == Top(t)
    IN /\ Len(stack[t]) = 1
       /\ ~Waiting(t)
       /\ Steps(u, state[u]) = {} /\ Calls(u, state[u]) = {} /\ Returns(u, state[u]) = {}

LOCAL Run(t) ==
    /\ ~Waiting(t)
    /\ \/ \E to \in Steps(Top(t), state[Top(t)]) : Move(t, to, stack[t])
       \/ \E call \in Calls(Top(t), state[Top(t)]) :
            /\ Require(call[1] \in Units, "Calls names a callee that is not in Units: ", call[1])
            /\ Require(Len(stack[t]) < MaxDepth, "stack overflow: a call would exceed MaxDepth in thread ", t)
            /\ Move(t, call[2], Append(stack[t], call[1]))
       \/ \E to \in Returns(Top(t), state[Top(t)]) :
            /\ Require(Len(stack[t]) > 1, "stack underflow: a return has no caller in thread ", t)
            /\ Move(t, to, SubSeq(stack[t], 1, Len(stack[t]) - 1))
       \* With this step, a state that has no successor is a deadlock and not the end of the work.
       \/ (\A each \in Threads : Finished(each)) /\ UNCHANGED vars

LOCAL Initially ==
    /\ Require(MaxDepth >= 1, "MaxDepth must be at least 1, and is ", MaxDepth)
    /\ \A t \in Threads : Require(Root(t) \in Units, "Root is not in Units for thread ", t)
    /\ state = [u \in Units |-> Start(u)]
    /\ stack = [t \in Threads |-> <<Root(t)>>]
    /\ realm = [t \in Threads |-> {}]

Spec ==
    /\ Initially
    /\ [][\E t \in Threads : Acquire(t) \/ Run(t)]_vars
    /\ \A t \in Threads : WF_vars(Acquire(t) \/ Run(t))

\* No thread waits, through others, for itself. Such a cycle lasts for ever, even while other threads run on.
NoWaitCycle ==
    LET Blockers(t) == {other \in Threads : Missing(t) \cap realm[other] # {}}
    IN \A t \in Threads : t \notin Closure(Blockers(t), Blockers)
=============================================================================
