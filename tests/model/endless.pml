/* One team that never stops. Its positions have four bits, so the search covers every wrap-around.
 * Each slot is used in every lap. That matters, because a word that is half the range of positions
 * old looks new again; with 64 bits none gets that old. */
#define RANKS 2
#define POSITIONS 16
#include "calls.pml"

active [RANKS] proctype rank()
{
    LOCALS;
    byte me = _pid, channel = 0;
    team_open(0, EVERYBODY, FIRST + 1);
    do
    :: bcast(0, 3, true);
       allgather(2, false)
    od
}
