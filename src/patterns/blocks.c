/* Divides buffers into blocks, and adds the steps that send, receive and copy them. */
#include "patterns/blocks.h"

#include "base/arithmetic.h"
#include "patterns/group.h"
#include "schedule/arrangement.h"

size_t latency_bytes(const struct schedule *s)
{
    const struct loggp *loggp = shape_loggp(&s->problem->shape);
    size_t bytes = (size_t)((loggp->near_latency + 1.5 * loggp->overhead) * loggp->bandwidth);
    return smaller(larger(bytes, 4 * KIB), 256 * KIB);
}

struct blocks blocks_split(struct span whole, int count, size_t element)
{
    return (struct blocks){.whole = whole, .count = count, .element = element};
}

struct blocks blocks_listed(enum buffer buffer, const struct block *list, int count)
{
    return (struct blocks){.whole = {.buffer = buffer}, .count = count, .element = 1, .list = list};
}

/* Returns the offset from whole.offset at which block `index` starts or, for an index past the last
 * block, at which the last one ends. */
static ptrdiff_t edge(struct blocks blocks, int index)
{
    if (blocks.list && index < blocks.count)
        return blocks.list[index].offset;
    if (blocks.list)
        return blocks.list[blocks.count - 1].offset +
               (ptrdiff_t)blocks.list[blocks.count - 1].bytes;
    size_t count = (size_t)blocks.count;
    size_t before = smaller((size_t)index, count);
    size_t elements = blocks.whole.bytes / blocks.element;
    return (ptrdiff_t)((before * (elements / count) + smaller(before, elements % count)) *
                       blocks.element);
}

struct span blocks_run(struct blocks blocks, struct interval run)
{
    ptrdiff_t start = edge(blocks, run.first);
    return (struct span){blocks.whole.buffer, blocks.whole.offset + start,
                         (size_t)(edge(blocks, run.first + run.count) - start)};
}

struct span block_at(struct blocks blocks, int index)
{
    if (!blocks.list || index >= blocks.count)
        return blocks_run(blocks, (struct interval){index, 1});
    return (struct span){blocks.whole.buffer, blocks.whole.offset + blocks.list[index].offset,
                         blocks.list[index].bytes};
}

size_t blocks_longest(struct blocks blocks)
{
    size_t longest = 0;
    for (int i = 0; i < blocks.count; i++)
        longest = larger(longest, block_at(blocks, i).bytes);
    return longest;
}

struct blocks blocks_in_scratch(struct schedule *s, struct blocks like, struct interval run)
{
    if (like.list) {
        struct block *packed = schedule_memory(s, (size_t)like.count * sizeof *packed);
        if (!packed)
            return like;
        ptrdiff_t offset = 0;
        for (int i = 0; i < like.count; i++) {
            packed[i] = (struct block){offset, like.list[i].bytes};
            offset += (ptrdiff_t)packed[i].bytes;
        }
        like.list = packed;
    }
    struct span space = schedule_scratch(s, blocks_run(like, run).bytes);
    like.whole.buffer = BUFFER_SCRATCH;
    like.whole.offset = space.offset - edge(like, run.first);
    return like;
}

step send_data(struct schedule *s, int peer, struct span from, step after)
{
    return from.bytes ? schedule_send(s, peer, from, after) : after;
}

step receive_data(struct schedule *s, int peer, struct span to, step after)
{
    return to.bytes ? schedule_receive(s, peer, to, after) : after;
}

step send_in_turn(struct schedule *s, int peer, struct span from, step *turn, step done)
{
    if (from.bytes < 2 * latency_bytes(s))
        return schedule_join(s, done, send_data(s, peer, from, *turn));
    *turn = schedule_send_synchronous(s, peer, from, *turn);
    return schedule_join(s, done, *turn);
}

step copy_data(struct schedule *s, struct span from, struct span to, step after)
{
    bool same = from.buffer == to.buffer && from.offset == to.offset;
    to.bytes = smaller(from.bytes, to.bytes);
    return from.bytes && !same ? schedule_copy(s, from, to, after) : after;
}

struct blocks view_by_rank(const struct schedule *s, enum buffer buffer)
{
    const struct problem *problem = s->problem;
    const struct shape *shape = &problem->shape;
    int ranks = shape->layout->ranks;
    const struct block *list =
        buffer == BUFFER_INPUT ? problem->input_blocks : problem->output_blocks;
    if (list)
        return blocks_listed(buffer, list, ranks);
    size_t each = buffer == BUFFER_OUTPUT && problem->room ? problem->room : shape->bytes;
    size_t total = each * (collective_reduces(shape->collective) ? 1 : (size_t)ranks);
    return blocks_split((struct span){buffer, 0, total}, ranks, shape->element);
}

struct span view_own(const struct schedule *s, enum buffer buffer)
{
    const struct problem *problem = s->problem;
    enum collective collective = problem->shape.collective;
    size_t bytes = problem->shape.bytes;
    if (collective_reduces(collective))
        bytes = block_at(view_by_rank(s, BUFFER_INPUT), problem->rank).bytes;
    else if (collective == ALLGATHERV || collective_hides_sizes(collective))
        bytes = problem->own_bytes;
    return (struct span){buffer, 0, bytes};
}

step place_own_block(struct schedule *s)
{
    struct span place = block_at(view_by_rank(s, BUFFER_OUTPUT), s->problem->rank);
    return copy_data(s, view_own(s, BUFFER_INPUT), place, AT_START);
}

struct blocks view_of_node(struct schedule *s, enum buffer buffer)
{
    struct group node = group_node(s);
    struct block *list = schedule_memory(s, (size_t)node.size * sizeof *list);
    for (int i = 0; list && i < node.size; i++)
        list[i] = problem_block(s->problem, buffer, group_rank(&node, i));
    return blocks_listed(buffer, list, node.size);
}
