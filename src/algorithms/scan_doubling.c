/* Scans by recursive doubling (Hillis and Steele 1986). Before the round of distance d, a rank
 * holds the reduction of the d ranks that end with itself. It sends that to rank + d, and combines
 * what comes from rank - d on the left. An exscan also combines what it receives into a second
 * value, which leaves out the rank's own input.
 *
 * Costs ceil(lg p)(alpha + n beta). Works for any p and any operation. */
#include "algorithms/builders.h"
#include "patterns/group.h"

void scan_recursive_doubling(struct schedule *s)
{
    struct group g = group_all(s);
    size_t bytes = s->problem->shape.bytes;
    bool exclusive = s->problem->shape.collective == EXSCAN;
    struct span out = schedule_output(s, bytes);
    struct span sum = exclusive ? schedule_scratch(s, bytes) : out;
    struct span theirs = schedule_scratch(s, bytes);
    struct span held = schedule_input(s, bytes);
    step summed = AT_START; /* finishes when `held` is ready */
    step used = AT_START;   /* finishes when `theirs` may be overwritten */
    for (long distance = 1; distance < g.size; distance *= 2) {
        bool sends = g.self + distance < g.size;
        step sent = sends ? schedule_send(s, (int)(g.self + distance), held, summed) : summed;
        if (distance > g.self)
            continue;
        step here = schedule_receive(s, (int)(g.self - distance), theirs, used);
        used = schedule_join(s, here, sent);
        if (!exclusive || g.self + 2 * distance < g.size)
            used = summed = schedule_reduce(s, theirs, held, sum, used);
        held = sum;
        if (exclusive)
            used = distance == 1 ? schedule_copy(s, theirs, out, used)
                                 : schedule_reduce(s, theirs, out, out, used);
    }
    if (!exclusive && g.self == 0)
        schedule_copy(s, held, out, AT_START);
}
