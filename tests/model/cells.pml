/* Two teams share each rank's cells, and each has a thread of its own. Rank 1 joins the first
 * team's call only when the second team's calls are over, so rank 0 must not wait for the cell that
 * the first team holds. */
#define RANKS 2
#define CHANNELS 2
#include "calls.pml"

bool second_is_over;

active [RANKS * CHANNELS] proctype thread()
{
    LOCALS;
    byte me = _pid / CHANNELS, channel = _pid % CHANNELS;
    team_open(channel, EVERYBODY, FIRST + 1);
    if
    :: channel == 0 ->
        me == 0 || second_is_over;
        bcast(0, 2, true)
    :: else ->
        allgather(2, true);
        bcast(0, 2, true);
        second_is_over = second_is_over || me == 1
    fi
}
