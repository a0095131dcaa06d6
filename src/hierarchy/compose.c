/* The helpers that all compositions share, the compositions of barrier and bcast, and the entry
 * points that pick the composition for a call. */
#include "hierarchy/composition.h"

#include "schedule/arrangement.h"

#include <stdlib.h>

enum {
    /* A leader forwards what it receives in segments. A shorter one is not worth a broadcast of its
     * own, and longer data is cut into about MOST_FORWARDED. */
    SHORTEST_FORWARDED = 32 * KIB,
    MOST_FORWARDED = 32
};

static bool order_matters(const struct shape *shape)
{
    return !shape->commutative || collective_family(shape->collective) == FAMILY_SCAN;
}

bool compose_uses_nodes(const struct shape *shape)
{
    const struct layout *layout = shape->layout;
    if (order_matters(shape))
        return layout->nodes > 1 && layout->most_per_node > 1 && layout->in_rank_order;
    return layout->nodes > 1 && (layout->most_per_node > 1 || !layout->in_level_order);
}

struct composition composition_open(struct schedule *s, builder *build, unsigned flags)
{
    const struct shape *shape = &s->problem->shape;
    struct group node = group_node(s);
    bool by_node = flags & NEEDS_OFFLOAD || (flags & COMPOSED && compose_uses_nodes(shape));
    return (struct composition){s,
                                build,
                                flags,
                                by_node,
                                order_matters(shape),
                                by_node ? node.self : 0,
                                by_node ? node.size : 1,
                                WHOLE_RANGE};
}

void composition_cut_part(struct composition *c, size_t bytes, size_t times)
{
    struct schedule *s = c->s;
    size_t element = s->problem->shape.element, left = bytes - s->part.start;
    size_t parts = larger(divide_up(left * times, larger(schedule_part_bytes(s), element)), 1);
    c->range = (struct block){(ptrdiff_t)s->part.start, divide_up(left / element, parts) * element};
    s->next_part.start = s->part.start + c->range.bytes;
    s->continues = s->next_part.start < bytes;
}

struct span composition_part(const struct composition *c, struct span whole)
{
    struct block part = block_range((struct block){whole.offset, whole.bytes}, c->range);
    return (struct span){whole.buffer, part.offset, part.bytes};
}

static int root_node(const struct problem *problem)
{
    return collective_has_root(problem->shape.collective)
               ? problem->shape.layout->node_of[problem->root]
               : NOBODY;
}

int composition_leader(const struct composition *c, int usual)
{
    const struct problem *problem = c->s->problem;
    const struct layout *layout = problem->shape.layout;
    bool at_root = c->by_node && layout->node_of[problem->rank] == root_node(problem);
    return at_root ? layout_local_rank(layout, problem->root) : usual;
}

/* Returns the rank that the leader of the node of `rank` has in the leaders' problem. */
static int index_among_leaders(const struct composition *c, int rank)
{
    const struct layout *layout = c->s->problem->shape.layout;
    int node = layout->node_of[rank];
    return !c->by_node ? rank : c->keeps_order ? node : layout->order_of[node];
}

struct problem composition_leader_problem(const struct composition *c, enum collective collective,
                                          size_t bytes)
{
    const struct problem *problem = c->s->problem;
    struct problem across = {.shape = problem->shape,
                             .parameters = problem->parameters,
                             .rank = index_among_leaders(c, problem->rank),
                             .root = index_among_leaders(c, problem->root)};
    across.shape.collective = collective;
    across.shape.bytes = across.own_bytes = bytes;
    if (c->by_node)
        across.shape.layout = problem->shape.layout->leaders;
    return across;
}

step composition_run_algorithm(const struct composition *c, const struct problem *across, int lane,
                               struct frame frame)
{
    const struct problem *problem = c->s->problem;
    const struct layout *layout = problem->shape.layout;
    int *ranks = c->by_node ? schedule_memory(c->s, (size_t)layout->nodes * sizeof *ranks) : NULL;
    for (int i = 0; ranks && i < layout->nodes; i++) {
        int node = c->keeps_order ? i : layout->node_in_order[i];
        ranks[i] = node == root_node(problem)
                       ? problem->root
                       : layout->members[layout->first[node + (lane < 0)] + lane];
    }
    frame.ranks = ranks;
    return schedule_nest(c->s, c->build, across, frame);
}

static bool fills_output(const struct step_record *record)
{
    return record->kind == STEP_RECEIVE && record->to.buffer == BUFFER_OUTPUT;
}

/* A segment that the leader forwards: consecutive receives on one stream, which fill adjacent bytes
 * of the output. */
struct arrival {
    struct span span;
    size_t stream_bytes; /* received on its stream up to the end of this segment */
    int stream;
    step received; /* on the leader, finishes when the segment has arrived */
};

/* Sorts segments by when they should arrive. Streams run side by side, so their segments
 * alternate. */
static int by_stream_bytes(const void *left, const void *right)
{
    const struct arrival *a = left, *b = right;
    return a->stream_bytes != b->stream_bytes ? COMPARE(a->stream_bytes, b->stream_bytes)
                                              : COMPARE(a->stream, b->stream);
}

/* Adds `next` to the segment if they are adjacent and the segment is shorter than `enough`. Returns
 * whether it did. */
static bool extend_arrival(struct arrival *segment, struct span next, size_t enough)
{
    bool follows = next.offset == segment->span.offset + (ptrdiff_t)segment->span.bytes;
    bool precedes = segment->span.offset == next.offset + (ptrdiff_t)next.bytes;
    if (segment->span.bytes >= enough || !(follows || precedes))
        return false;
    segment->span.offset = follows ? segment->span.offset : next.offset;
    segment->span.bytes += next.bytes;
    segment->stream_bytes += next.bytes;
    return true;
}

/* Adds a broadcast on the node for each segment that the leader receives. `dry` is a dry run of the
 * leader's schedule. Every rank of the node has built it, so all find the same segments. */
static step forward_receives(const struct composition *c, const struct schedule *dry, step first,
                             struct span data, step after)
{
    struct schedule *s = c->s;
    size_t enough = larger(SHORTEST_FORWARDED, data.bytes / MOST_FORWARDED), count = 0;
    struct arrival *segments = schedule_memory(s, (size_t)dry->count * sizeof *segments);
    struct arrival *last[STREAMS] = {0};
    for (step at = 0; at < dry->count && !s->failed; at++) {
        const struct step_record *record = &dry->steps[at];
        if (!fills_output(record) || !record->to.bytes)
            continue;
        struct span next = subspan(data, (size_t)record->to.offset, record->to.bytes);
        struct arrival **segment = &last[record->stream];
        if (!*segment || !extend_arrival(*segment, next, enough)) {
            segments[count] =
                (struct arrival){next, (*segment ? (*segment)->stream_bytes : 0) + next.bytes,
                                 record->stream, AT_START};
            *segment = &segments[count++];
        }
        if (first != AT_START)
            (*segment)->received = schedule_join(s, (*segment)->received, first + at);
    }
    if (count)
        qsort(segments, count, sizeof *segments, by_stream_bytes);
    for (size_t i = 0; i < count; i++)
        after =
            node_broadcast(s, segments[i].span, 0, schedule_join(s, after, segments[i].received));
    return after;
}

step composition_forward(const struct composition *c, const struct problem *across, step first,
                         struct span data, struct span held, step after)
{
    struct schedule *s = c->s;
    struct schedule *dry =
        c->local_size > 1 && data.bytes > SHORTEST_FORWARDED ? schedule_dry_run(s, across) : NULL;
    size_t received = 0;
    if (dry) {
        c->build(dry);
        s->failed |= dry->failed;
        for (step at = 0; at < dry->count; at++)
            received += fills_output(&dry->steps[at]) ? dry->steps[at].to.bytes : 0;
    }
    /* Segments can be forwarded only if the receives bring exactly the bytes that the node
     * lacks. */
    if (received && received == data.bytes - held.bytes)
        return forward_receives(c, dry, first, data, after);
    after = first == AT_START ? after : schedule_join_since(s, first, after);
    return c->local_size > 1 ? node_broadcast(s, data, 0, after) : after;
}

void compose_barrier(struct composition *c)
{
    const struct span nothing = {BUFFER_SCRATCH, 0, 0};
    step done = c->by_node ? node_reduce(c->s, nothing, nothing, 0, AT_START) : AT_START;
    struct problem across = composition_leader_problem(c, BARRIER, 0);
    if (c->local_rank == 0) {
        step first =
            composition_run_algorithm(c, &across, 0, (struct frame){nothing, nothing, NULL, done});
        done = c->local_size > 1 ? schedule_join_since(c->s, first, done) : done;
    }
    if (c->by_node)
        node_broadcast(c->s, nothing, 0, done);
}

void compose_bcast(struct composition *c)
{
    struct schedule *s = c->s;
    composition_cut_part(c, s->problem->shape.bytes, 1);
    struct span data = composition_part(c, schedule_output(s, s->problem->shape.bytes));
    struct problem across = composition_leader_problem(c, BCAST, data.bytes);
    int leader = composition_leader(c, 0);
    step first =
        c->local_rank == leader
            ? composition_run_algorithm(c, &across, 0, (struct frame){data, data, NULL, AT_START})
            : AT_START;
    if (c->local_size > 1 && across.rank == across.root)
        node_broadcast(s, data, leader, AT_START);
    else if (c->local_size > 1)
        composition_forward(c, &across, first, data, subspan(data, 0, 0), AT_START);
}

void compose_part(struct schedule *s, builder *build, unsigned flags)
{
    static void (*const compositions[])(struct composition *) = {
        [FAMILY_BARRIER] = compose_barrier,
        [FAMILY_BCAST] = compose_bcast,
        [FAMILY_ALLGATHER] = compose_allgather,
        [FAMILY_GATHER] = compose_rooted,
        [FAMILY_SCATTER] = compose_rooted,
        [FAMILY_ALLREDUCE] = compose_allreduce,
        [FAMILY_REDUCE] = compose_reduce,
        [FAMILY_REDUCE_SCATTER] = compose_reduce_scatter,
        [FAMILY_SCAN] = compose_scan};
    if (flags & (COMPOSED | IN_PARTS)) {
        struct composition c = composition_open(s, build, flags);
        compositions[collective_family(s->problem->shape.collective)](&c);
    } else {
        build(s);
    }
    schedule_relax_sends(s);
    schedule_send_originals(s);
}

size_t compose_all_parts(struct schedule *s, builder *build, unsigned flags)
{
    compose_part(s, build, flags);
    size_t scratch = s->scratch_bytes;
    while (s->continues && !s->failed) {
        schedule_append_part(s);
        compose_part(s, build, flags);
        scratch = larger(scratch, s->scratch_bytes);
    }
    return s->scratch_bytes = scratch;
}
