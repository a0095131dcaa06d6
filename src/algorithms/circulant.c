/* Circulant allgather and allreduce (Träff 2024). Number the blocks from the rank's own, and start
 * with s = p. Each round of a reduce-scatter sets t = s and s = ceil(t / 2), sends the blocks [s,
 * t) to rank + s, and reduces those from rank - s into [0, t - s). An allgather runs the same
 * rounds backwards, with copies for reductions. A radix replaces the 2.
 *
 * An allgather costs ceil(lg p) alpha + n beta (p - 1) / p for n bytes in total, and an allreduce
 * twice that. Works for any p. The allreduce needs a commutative operation. */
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
    stages_build_call(
        s, &(struct stages){.count = 1, .line = {group_all(s)}, .radix = chosen_radix(s, 2)});
}
