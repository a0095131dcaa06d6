/* Recursive doubling (Thakur, Rabenseifner and Gropp 2005): in each round, neighbouring subgroups
 * of consecutive ranks exchange all that they hold, and so merge. With a radix k, k subgroups merge
 * in a round, and each rank sends k - 1 messages.
 *
 * An allgather costs ceil(lg p) alpha + n beta (p - 1) / p for n bytes in total, and an allreduce
 * ceil(lg p)(alpha + n beta). Works for any operation and any p, with no extra round where p is not
 * a power of two. */
#include "algorithms/builders.h"
#include "patterns/blocks.h"
#include "patterns/exchange.h"
#include "patterns/rounds.h"

void allgather_recursive_doubling(struct schedule *s)
{
    struct group all = group_all(s);
    doubling_allgather(s, &all, view_by_rank(s, BUFFER_OUTPUT), chosen_radix(s, 2),
                       place_own_block(s));
}

void allreduce_recursive_doubling(struct schedule *s)
{
    size_t bytes = s->problem->shape.bytes;
    struct group all = group_all(s);
    int radix = halving_radix(chosen_radix(s, 2), bytes);
    struct inbox inbox;
    inbox_open(s, &inbox, bytes * (size_t)(radix - 1), bytes * 2 * (size_t)radix);
    doubling_allreduce(s, &all, schedule_input(s, bytes), schedule_output(s, bytes), &inbox, radix,
                       AT_START);
}
