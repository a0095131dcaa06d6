/* A channel passes from one team to the next. Ranks 0 and 1 use a communicator and free it. Rank 0
 * then makes one with rank 2 on the same channel, while rank 1 may still be reading, and then rank
 * 2 makes one with rank 1. Rank 2's channel starts behind the others, and nothing is ever
 * cleared. */
#define RANKS 3
#include "calls.pml"

typedef Meeting {
    byte position[2];
    byte arrived
}

Meeting meetings[3];

/* team_claim_channel(), the constructor's exchange, and team_open(). */
inline construct(communicator, low, high)
{
    atomic {
        meetings[communicator].position[me == high] = channels[own].done;
        meetings[communicator].arrived++
    }
    atomic {
        meetings[communicator].arrived == 2;
        base = meetings[communicator].position[1];
#ifndef BROKEN_START_NOT_BEYOND_ALL
        base = (before(base, meetings[communicator].position[0]) ->
                meetings[communicator].position[0] : base)
#endif
    }
    team_open(communicator, (1 << low | 1 << high), plus(base, 1))
}

inline use(communicator, low, high, is_long)
{
    if
    :: me == low || me == high ->
        construct(communicator, low, high);
        bcast(high, 1, is_long);
        bcast(low, 3, is_long);
        team_close_and_reap()
    :: else
    fi
}

active [RANKS] proctype rank()
{
    LOCALS;
    byte me = _pid, channel = 0;
    use(0, 0, 1, false);
    use(1, 0, 2, false);
    use(2, 1, 2, true)
}
