/* One team makes every sequence of CALLS calls, with short or long fragments, and with rank 0 or 1
 * as the root of a broadcast. */
#include "calls.pml"

mtype = { Bcast, Allgather, Alltoall, Scatter };

typedef Call {
    mtype kind;
    byte from;
    bool needs_cell
}

Call script[CALLS];

proctype rank(byte me; byte channel)
{
    LOCALS;
    byte call;
    team_open(0, EVERYBODY, FIRST + 1);
    for (call : 0 .. CALLS - 1) {
        if
        :: script[call].kind == Bcast -> bcast(script[call].from, ROUNDS, script[call].needs_cell)
        :: script[call].kind == Allgather -> allgather(ROUNDS, script[call].needs_cell)
        :: script[call].kind == Alltoall -> alltoall(ROUNDS, script[call].needs_cell)
        :: script[call].kind == Scatter -> scatter(script[call].from, script[call].needs_cell)
        fi
    }
}

init
{
    byte each;
    atomic {
        for (each : 0 .. CALLS - 1) {
            if
            :: script[each].kind = Scatter
            :: script[each].kind = Allgather
            :: script[each].kind = Alltoall
            :: script[each].kind = Bcast
            :: script[each].kind = Bcast; script[each].from = 1
            fi;
            if
#ifndef ONLY_SHORT
            :: script[each].needs_cell = true
#endif
            :: skip
            fi
        }
        for (each : 0 .. RANKS - 1) {
            run rank(each, 0)
        }
    }
}
