/* Broadcast by a binomial scatter and a ring allgather (van de Geijn; Faraj and Yuan 2005). The
 * ring does not send a rank the blocks that the scatter has already left there.
 *
 * Costs (lg p + p - 1) alpha + 2 n beta (p - 1) / p. Works for any p and n: empty blocks are not
 * sent. */
#include "algorithms/builders.h"
#include "patterns/exchange.h"
#include "patterns/tree.h"

void bcast_scatter_ring(struct schedule *s)
{
    struct group ring = group_all(s);
    struct blocks blocks = blocks_split(schedule_output(s, s->problem->shape.bytes), ring.size, 1);
    step scattered = knomial_scatter(s, &ring, 2, blocks, AT_START);
    ring_complete(s, &ring, blocks, knomial_subtree(&ring, 2, ring.self),
                  knomial_subtree(&ring, 2, group_shift(&ring, 1)), scattered);
}
