/* The neighbourhood collectives. Each edge has a range of positions that both of its ends can work
 * out, and a rank goes through its edges in the order of those positions. So a call touches only
 * the cache lines of the rank's neighbours. As in alltoall.c, a block's first fragment tells its
 * length.
 *
 * In call->out and call->in, `peer` is the index of an edge and `round` counts its fragments. */
#include "schedule/edges.h"
#include "shm/algorithms.h"

enum {
    /* More than MOST_FRAGMENTS, so that the first fragments of one edge and those of the next use
     * different slots. */
    POSITIONS_OF_AN_EDGE = MOST_FRAGMENTS + PIPELINE_DEPTH + 1
};

/* Returns whether an edge needs no post of its own. In an allgather, a block goes to a peer only
 * once, however many edges lead there. */
ALWAYS_INLINE bool shares_previous_post(const struct shm_call *call, const struct edge *edge)
{
    return edge->repeat && collective_traits(call->problem->shape.collective)->send == ONE_BLOCK;
}

/* Moves `point` forward to the next edge that has data to post or read, and sets `block` to that
 * edge's block. Returns the edge, or NULL if none is left. */
ALWAYS_INLINE const struct edge *seek(const struct shm_call *call, enum direction direction,
                                      struct resume_point *point, struct block *block)
{
    const struct edge_list *list = &call->problem->neighbourhood->of[direction];
    for (; point->peer < list->count; point->peer++) {
        const struct edge *edge = &list->edges[point->peer];
        if (edge->peer != call->team->rank && !shares_previous_post(call, edge) &&
            (*block = edge_block(call->problem, direction, edge)).bytes)
            return edge;
    }
    return NULL;
}

ALWAYS_INLINE uint64_t position_of(const struct shm_call *call, const struct edge *edge,
                                   struct resume_point point)
{
    uint64_t turn = (uint64_t)edge_turn(edge, call->team->rank, call->team->size);
    return call->base + point.round +
           (turn * (uint64_t)call->problem->shape.repeats + (uint64_t)edge->repeat) *
               POSITIONS_OF_AN_EDGE;
}

ALWAYS_INLINE struct block fragment_at(struct block block, struct resume_point point)
{
    size_t fragment = larger(fragment_for(block.bytes), block.bytes / MOST_FRAGMENTS + 1),
           offset = point.round * fragment;
    return (struct block){block.offset + (ptrdiff_t)offset,
                          smaller(fragment, block.bytes - offset)};
}

ALWAYS_INLINE void advance(struct resume_point *point, struct block block, struct block fragment)
{
    bool is_last =
        fragment.offset + (ptrdiff_t)fragment.bytes == block.offset + (ptrdiff_t)block.bytes;
    *point = is_last ? (struct resume_point){0, point->peer + 1}
                     : (struct resume_point){point->round + 1, point->peer};
}

/* Posts the next fragment of an edge, and returns false if there is no room yet. In this file,
 * call->copied counts the bytes that this rank has posted beyond those that it has read. */
ALWAYS_INLINE bool post_fragment(struct shm_call *call, const struct edge *edge, struct block block)
{
    struct block fragment = fragment_at(block, call->out);
    call->team->block_bytes = block.bytes;
    if (!post_copy(call->team, position_of(call, edge, call->out), input_at(call, fragment.offset),
                   fragment.bytes, edge->peer))
        return false;
    call->copied += fragment.bytes;
    advance(&call->out, block, fragment);
    return true;
}

/* Copies the next fragment of an edge to its block, and to those of the edges that share its post.
 * Returns false if the fragment has not arrived. */
ALWAYS_INLINE bool read_fragment(struct shm_call *call, const struct edge *edge, struct block block)
{
    struct team *team = call->team;
    uint64_t position = position_of(call, edge, call->in);
    const struct edge_list *list = &call->problem->neighbourhood->of[INWARD];
    const struct edge *end = edge + 1;
    for (; end < list->edges + list->count && shares_previous_post(call, end); end++)
        block.bytes = smaller(block.bytes, edge_block(call->problem, INWARD, end).bytes);
    if (!call->in.round && !learn_length(team, edge->peer, position, block.bytes))
        return false;
    block.bytes = team->members[edge->peer].sent;
    struct block fragment = fragment_at(block, call->in);
    const char *data = team_peek(team, edge->peer, position, fragment.bytes, false);
    if (!data)
        return false;
    copy_to_output(call, fragment.offset, cursor_flat(data), fragment.bytes);
    while (++edge < end)
        copy_to_output(
            call, edge_block(call->problem, INWARD, edge).offset + fragment.offset - block.offset,
            cursor_flat(data), fragment.bytes);
    team_done_below(team, position + 1);
    call->copied -= smaller(call->copied, fragment.bytes);
    advance(&call->in, block, fragment);
    return true;
}

/* Copies the blocks of the edges from this rank to itself. */
static void copy_loops(struct shm_call *call)
{
    struct loops loops = problem_loops(call->problem);
    for (int i = 0; i < loops.count; i++) {
        struct block from = edge_block(call->problem, OUTWARD, &loops.out[i]);
        copy_to_output(call, edge_block(call->problem, INWARD, &loops.in[i]).offset,
                       input_at(call, from.offset), from.bytes);
    }
}

/* The step function. A rank that is far ahead stops posting only while it has a lower position to
 * read. So the lowest outstanding post of the whole team can always be made, and the call cannot
 * deadlock. */
static enum progress exchange(struct shm_call *call)
{
    struct block to = {0, 0}, from = {0, 0};
    const struct edge *in = seek(call, INWARD, &call->in, &to), *out;
    bool moved = false;
    while ((out = seek(call, OUTWARD, &call->out, &from)) &&
           (call->copied < lead_of(call) * SHORTEST_FRAGMENT || !in ||
            !position_before(position_of(call, in, call->in), position_of(call, out, call->out))) &&
           post_fragment(call, out, from)) {
        moved = true;
        if (call->out.round)
            break;
    }
    if (!call->phase && call->problem->neighbourhood->has_loops)
        copy_loops(call);
    call->phase = 1;
    while (in && read_fragment(call, in, to)) {
        moved = true;
        if (call->in.round)
            break;
        in = seek(call, INWARD, &call->in, &to);
    }
    return in || out ? progress_if(moved) : shm_finish(call);
}

void neighbours_begin(struct shm_call *call)
{
    size_t total = 0, longest = 0;
    struct block block = {0, 0};
    const struct edge_list *lists = call->problem->neighbourhood->of;
    for (enum direction direction = OUTWARD; direction <= INWARD; direction++)
        for (int i = 0; i < lists[direction].count; i++) {
            size_t bytes = edge_block(call->problem, direction, &lists[direction].edges[i]).bytes;
            total += bytes;
            longest = direction == OUTWARD ? larger(longest, bytes) : longest;
        }
    begin_copying(call->team, call->problem->shape.collective, longest, false);
    note_footprint(call, total);
    if (seek(call, INWARD, &call->in, &block))
        expect_output(call, block);
    uint64_t edges = (uint64_t)call->team->size * (uint64_t)call->problem->shape.repeats;
    start_algorithm(call, exchange, (edges | 1) * POSITIONS_OF_AN_EDGE);
}
