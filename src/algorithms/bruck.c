/* Bruck's allgather (Bruck, Ho, Kipnis, Upfal and Weathersby 1997). In round r a rank sends all
 * that it holds (in the last round, only what is missing) to rank - 2^r, and receives from rank +
 * 2^r. With a radix k, a round has k - 1 such messages.
 *
 * Costs ceil(lg p) alpha + n beta (p - 1) / p for n bytes in total. Works for any p.
 *
 * Blocks land in their final places, and a message that wraps round the end of the buffer is split
 * in two. A short call instead gathers in scratch space and rotates at the end, which is cheaper
 * than the extra messages. */
#include "algorithms/builders.h"
#include "patterns/blocks.h"
#include "patterns/exchange.h"

#define LONGEST_ROTATED (16 * KIB)

static void gather_and_rotate(struct schedule *s, const struct group *all, struct blocks output,
                              int radix)
{
    struct block *sizes = schedule_memory(s, (size_t)all->size * sizeof *sizes);
    for (int i = 0; sizes && i < all->size; i++)
        sizes[i].bytes = block_at(output, group_shift(all, i)).bytes;
    struct blocks rotated = blocks_in_scratch(s, blocks_listed(BUFFER_SCRATCH, sizes, all->size),
                                              (struct interval){0, all->size});
    step done = copy_data(s, view_own(s, BUFFER_INPUT), block_at(rotated, 0), AT_START);
    done = bruck_allgather_rotated(s, all, rotated, radix, done);
    int upper = all->size - all->self;
    copy_data(s, blocks_run(rotated, (struct interval){0, upper}),
              blocks_run(output, (struct interval){all->self, upper}), done);
    copy_data(s, blocks_run(rotated, (struct interval){upper, all->self}),
              blocks_run(output, (struct interval){0, all->self}), done);
}

void allgather_bruck(struct schedule *s)
{
    struct group all = group_all(s);
    struct blocks output = view_by_rank(s, BUFFER_OUTPUT);
    int radix = chosen_radix(s, 2);
    if (blocks_run(output, (struct interval){0, all.size}).bytes <= LONGEST_ROTATED)
        gather_and_rotate(s, &all, output, radix);
    else
        bruck_allgather(s, &all, output, radix, place_own_block(s));
}
