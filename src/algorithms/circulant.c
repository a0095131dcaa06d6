/* Circulant allgather and allreduce (Träff 2024). With blocks numbered from the rank's own and s =
 * p, a reduce-scatter repeats: t = s, s = ceil(t / 2), send blocks [s, t) to rank + s and fold
 * those from rank - s into [0, t - s). Backwards with copies it is an allgather. A radix replaces
 * the 2.
 *
 * An allgather costs ceil(lg p) alpha + n beta (p - 1) / p for n bytes in total, and an allreduce
 * twice that. Any p; a commutative operation. */
#include "algorithms/builders.h"
#include "patterns/blocks.h"
#include "patterns/stages.h"

void allgather_circulant(struct schedule *s)
{
    struct group all = group_all(s);
    circulant_allgather(s, &all, view_by_rank(s, BUFFER_OUTPUT), chosen_radix(s, 2),
                        place_own_block(s));
}

void allreduce_circulant(struct schedule *s)
{
    stages_serve(s,
                 &(struct stages){.count = 1, .line = {group_all(s)}, .radix = chosen_radix(s, 2)});
}
