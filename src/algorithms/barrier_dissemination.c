/* Dissemination barrier (Hensgen, Finkel and Manber 1988). With radix k, in round r a rank signals
 * the ranks j * k^r places ahead and waits for those as far behind, for j from 1 to k - 1.
 *
 * Costs ceil(log_k p) alpha. Works for any p. */
#include "algorithms/builders.h"
#include "patterns/group.h"

static const struct span nothing = {BUFFER_SCRATCH, 0, 0};

void barrier_dissemination(struct schedule *s)
{
    struct group all = group_all(s);
    int radix = chosen_radix(s, 2);
    step heard = AT_START;
    for (long reach = 1; reach < all.size; reach *= radix) {
        step before = heard;
        for (long distance = reach; distance < reach * radix && distance < all.size;
             distance += reach) {
            heard = schedule_join(
                s, heard, schedule_receive(s, group_peer(&all, -distance), nothing, AT_START));
            schedule_send(s, group_peer(&all, distance), nothing, before);
        }
    }
}
