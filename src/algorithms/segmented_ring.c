/* A ring allgather for blocks of unequal sizes. A block that is far longer than the mean goes round
 * in segments, pipelined (Träff, Ripke, Siebert, Balaji, Thakur and Gropp 2008). Each lap of the
 * ring carries one segment of every block.
 *
 * Costs (p - 1) alpha + n beta for n bytes in total. Works for any p. */
#include "algorithms/builders.h"
#include "base/arithmetic.h"
#include "patterns/blocks.h"
#include "patterns/exchange.h"
#include "patterns/pipeline.h"
#include "patterns/window.h"

enum {
    LAPS_AT_ONCE = 4,
    MOST_MESSAGES = 512 /* that a rank sends, unless a single lap has more */
};

/* Returns the segment size. It is large enough to keep within MOST_MESSAGES and, unless the call
 * names a size, at least the mean block. */
static size_t ring_segment(const struct schedule *s, size_t longest, int ranks)
{
    size_t segment = chosen_segment(s, longest, ranks);
    if (!s->problem->parameters.segment)
        segment = larger(segment, s->problem->shape.bytes);
    return larger(segment, divide_up(longest, divide_up(MOST_MESSAGES, (size_t)ranks)));
}

void allgatherv_ring(struct schedule *s)
{
    struct group g = group_all(s);
    struct blocks out = view_by_rank(s, BUFFER_OUTPUT);
    struct block *segments = schedule_memory(s, (size_t)g.size * sizeof *segments);
    if (!segments)
        return;
    size_t longest = blocks_longest(out);
    size_t segment = ring_segment(s, longest, g.size);
    struct window laps = window_open(LAPS_AT_ONCE, place_own_block(s));
    for (size_t start = 0; start < longest; start += segment) {
        for (int rank = 0; rank < g.size; rank++) {
            struct block whole = out.list[rank];
            segments[rank] = (struct block){whole.offset + (ptrdiff_t)start,
                                            smaller(segment, larger(whole.bytes, start) - start)};
        }
        struct blocks lap = blocks_listed(BUFFER_OUTPUT, segments, g.size);
        step gate = window_gate(&laps);
        window_pass(&laps, schedule_join(s, gate, ring_allgather(s, &g, lap, 1, gate)));
    }
}
