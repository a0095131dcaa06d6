/* Ring allgather and allreduce (Thakur, Rabenseifner and Gropp 2005; Patarasuk and Yuan 2009). In
 * an allgather each rank passes on the block that it received last. An allreduce first takes every
 * block once round the ring, with each rank adding its own input, and then does the allgather.
 *
 * An allgather costs (p - 1)(alpha + n beta / p) for n bytes in total, and an allreduce twice that.
 * This is the least traffic possible, and all of it is between neighbours. Works for any p. The
 * allreduce needs a commutative operation. */
#include "algorithms/builders.h"
#include "patterns/blocks.h"
#include "patterns/stages.h"

void allgather_ring(struct schedule *s)
{
    struct group ring = group_all(s);
    struct blocks output = view_by_rank(s, BUFFER_OUTPUT);
    ring_allgather(s, &ring, output, 1, place_own_block(s));
}

void allreduce_ring(struct schedule *s)
{
    stages_build_call(s, &(struct stages){.count = 1, .line = {group_all(s)}, .direction = 1});
}
