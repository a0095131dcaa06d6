/* Reduce-scatters, with or without a list of counts. They work for any p, and need a commutative
 * operation. With n bytes in each rank's input, they cost:
 *
 * circulant  ceil(log_k p) alpha + n beta (p - 1) / p (Träff 2024; see circulant.c).
 * ring       (p - 1) alpha + n beta (p - 1) / p.
 * pairwise   as much as ring, but each block goes straight to its owner, so latencies overlap. */
#include "algorithms/builders.h"
#include "base/arithmetic.h"
#include "patterns/blocks.h"
#include "patterns/exchange.h"
#include "patterns/window.h"

static struct blocks workspace(struct schedule *s, struct blocks like)
{
    return blocks_in_scratch(s, like, (struct interval){0, like.count});
}

static void open_whole_inbox(struct schedule *s, struct inbox *inbox, int messages)
{
    inbox_open(s, inbox, s->problem->shape.bytes, (size_t)messages * s->problem->shape.bytes);
}

/* Room for two blocks lets one arrive while the other is combined. */
static void open_block_inbox(struct schedule *s, struct inbox *inbox, size_t block)
{
    size_t wish = block * (size_t)s->problem->shape.layout->ranks;
    inbox_open(s, inbox, smaller(2 * block, s->problem->shape.bytes), wish);
}

void reduce_scatter_circulant(struct schedule *s)
{
    struct group g = group_all(s);
    struct blocks from = view_by_rank(s, BUFFER_INPUT);
    struct blocks work = workspace(s, from);
    struct inbox inbox;
    open_whole_inbox(s, &inbox, 2);
    step done = circulant_reduce_scatter(s, &g, from, work, &inbox, chosen_radix(s, 2), AT_START);
    copy_data(s, block_at(work, g.self), view_own(s, BUFFER_OUTPUT), done);
}

void reduce_scatter_ring(struct schedule *s)
{
    struct group g = group_all(s);
    struct blocks from = view_by_rank(s, BUFFER_INPUT);
    struct blocks work = workspace(s, from);
    struct inbox inbox;
    open_block_inbox(s, &inbox, blocks_longest(from));
    step done = ring_reduce_scatter(s, &g, from, work, &inbox, 1, AT_START);
    copy_data(s, block_at(work, s->problem->rank), view_own(s, BUFFER_OUTPUT), done);
}

void reduce_scatter_pairwise(struct schedule *s)
{
    struct group g = group_all(s);
    struct blocks from = view_by_rank(s, BUFFER_INPUT);
    struct span sum = block_at(from, s->problem->rank);
    struct span out = view_own(s, BUFFER_OUTPUT);
    struct inbox inbox;
    open_block_inbox(s, &inbox, out.bytes);
    struct flow sends = flow_open(AT_START, false);
    step summed = AT_START;
    for (int distance = 1; distance < g.size; distance++, sum = out) {
        int ahead = group_peer(&g, distance);
        flow_send(s, &sends, ahead, block_at(from, ahead));
        summed = inbox_combine(s, &inbox, group_peer(&g, -distance), sum, out, summed);
    }
    copy_data(s, sum, out, summed);
}
