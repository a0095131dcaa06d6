/* Reductions in which all p inputs of an element meet at one rank, which folds them in rank order
 * in one step. So an exact or 16-bit sum is rounded once, any operation will do, and the bits do
 * not depend on where the ranks are.
 *
 * The data is cut into blocks, each with an owner; in a reduce-scatter they are the call's own
 * blocks. Every rank sends each block to its owner, a segment in each round so as to bound the
 * scratch space, and the owners send out the results. That costs about 2 p alpha + 2 n beta (p - 1)
 * / p, the traffic of a ring, with the latencies overlapped.
 *
 * A short message has a single owner, and goes up and down a tree instead. That costs 2 ceil(log_4
 * p) alpha + p n beta. Both work for any p. */
#include "algorithms/builders.h"
#include "base/arithmetic.h"
#include "patterns/blocks.h"
#include "patterns/pipeline.h"

/* A shorter block is not worth the messages to and from an owner of its own. */
#define SHORTEST_BLOCK KIB
#define USUAL_SEGMENT (64 * KIB)

enum {
    TREE_RADIX = 4,
    ROUNDS_AT_ONCE = 2,
    MOST_SEGMENTS = 16384,
    STREAM_RESULTS = 1
};

static bool scatters(const struct schedule *s)
{
    return collective_family(s->problem->shape.collective) == FAMILY_REDUCE_SCATTER;
}

/* Gathers all inputs up a tree, and folds them into `to` at rank 0. That rank is the owner because
 * the other ranks' inputs then lie without a gap, as schedule_fold() needs. Returns a step after
 * which `to` is complete or, on the other ranks, the input has been read. */
static step fold_at_first(struct schedule *s, const struct group *g, struct span to)
{
    struct span own = schedule_input(s, to.bytes);
    struct interval subtree = knomial_subtree(g, TREE_RADIX, g->self);
    struct span all = {BUFFER_SCRATCH, 0, (size_t)g->size * own.bytes};
    struct blocks inputs = blocks_in_scratch(s, blocks_split(all, g->size, own.bytes), subtree);
    step placed = g->self == 0 ? AT_START : copy_data(s, own, block_at(inputs, g->self), AT_START);
    step gathered = knomial_gather(s, g, TREE_RADIX, inputs, placed);
    if (g->self > 0)
        return placed;
    return schedule_fold(s, own, blocks_run(inputs, (struct interval){1, g->size - 1}), to,
                         gathered);
}

static void through_tree(struct schedule *s)
{
    const struct problem *problem = s->problem;
    struct group g = group_all(s);
    int root = g.root;
    g.root = 0;
    struct span out = schedule_output(s, problem->shape.bytes);
    if (scatters(s)) {
        struct blocks sums = view_by_rank(s, BUFFER_INPUT);
        sums.whole = schedule_scratch(s, out.bytes);
        step have = knomial_scatter(s, &g, TREE_RADIX, sums, fold_at_first(s, &g, sums.whole));
        copy_data(s, block_at(sums, g.self), view_own(s, BUFFER_OUTPUT), have);
    } else if (problem->shape.collective == ALLREDUCE) {
        struct tree tree;
        tree_knomial(&tree, &g, TREE_RADIX);
        pipeline_broadcast(s, &tree, out, UNSEGMENTED, fold_at_first(s, &g, out));
    } else {
        struct span sum = g.self == root ? out : schedule_scratch(s, out.bytes);
        step folded = fold_at_first(s, &g, sum);
        s->stream = STREAM_RESULTS;
        if (root != 0 && g.self == 0)
            schedule_send(s, root, sum, folded);
        if (root != 0 && g.self == root)
            schedule_receive(s, 0, out, folded);
    }
}

/* The scratch space of one round, which later rounds reuse. */
struct round_space {
    /* The other ranks' inputs, and the result if it is not for the output. */
    struct span others, sum;
    /* `free` finishes when the last round that used this space is done with it, and `exchanged`
     * when that round has sent its inputs. The next such round receives only after the first, and
     * sends its inputs only after the second. */
    step free, exchanged;
};

struct direct {
    struct blocks blocks;
    int own_block; /* the block that this rank owns, or NOBODY */
    size_t segment;
    /* Elements are so large that p of them do not fit in scratch space. The owner then reduces in
     * the same order, but one input at a time. */
    bool one_by_one;
    int space_count;
    struct round_space spaces[ROUNDS_AT_ONCE];
};

/* Returns the rank that owns a block. If there are fewer blocks than ranks, the owners are spread
 * over the nodes. */
static int owner_of(const struct schedule *s, const struct direct *d, int block)
{
    const struct layout *layout = s->problem->shape.layout;
    if (d->blocks.count == layout->ranks)
        return block;
    return layout->members[(long)block * layout->ranks / d->blocks.count];
}

static struct span segment_at(const struct direct *d, int block, size_t start)
{
    struct span whole = block_at(d->blocks, block);
    return subspan(whole, start, smaller(d->segment, larger(whole.bytes, start) - start));
}

static struct span in_output(struct span segment)
{
    return (struct span){BUFFER_OUTPUT, segment.offset, segment.bytes};
}

/* Whether that rank's output is the whole result. */
static bool gets_all(const struct schedule *s, int rank)
{
    enum collective collective = s->problem->shape.collective;
    return collective == ALLREDUCE || (collective == REDUCE && rank == s->problem->root);
}

/* Sends the segment at `start` of each block to its owner and, if this rank gets the whole result,
 * receives the reduced segments. Returns a step that finishes when the sends have. */
static step contribute(struct schedule *s, const struct direct *d, size_t start, step gate)
{
    int rank = s->problem->rank;
    int count = d->blocks.count;
    int first = (int)((long)rank * count / s->problem->shape.layout->ranks);
    step all = gate;
    for (int turn = 1; turn <= count; turn++) {
        int block = (first + turn) % count;
        struct span segment = segment_at(d, block, start);
        if (block == d->own_block || !segment.bytes)
            continue;
        s->stream = 0;
        step sent = schedule_send(s, owner_of(s, d, block), segment, gate);
        all = schedule_join(s, all, sent);
        s->stream = STREAM_RESULTS;
        if (gets_all(s, rank))
            schedule_receive(s, owner_of(s, d, block), in_output(segment), sent);
    }
    return all;
}

static step fold_at_once(struct schedule *s, const struct round_space *space, struct span own,
                         struct span to)
{
    struct group g = group_all(s);
    struct span others = subspan(space->others, 0, (size_t)(g.size - 1) * own.bytes);
    step here = space->free;
    for (int distance = 1; distance < g.size; distance++) {
        int peer = group_shift(&g, -distance);
        struct span place =
            subspan(others, (size_t)(peer - (peer > g.self)) * own.bytes, own.bytes);
        here = schedule_join(s, here, schedule_receive(s, peer, place, space->free));
    }
    return schedule_fold(s, own, others, to, here);
}

static step fold_one_by_one(struct schedule *s, const struct round_space *space, struct span own,
                            struct span to)
{
    struct group g = group_all(s);
    struct span sum = g.self == 0 ? own : space->sum;
    step done = g.self == 0 ? space->free : schedule_receive(s, 0, sum, space->free);
    for (int peer = 1; peer < g.size; peer++, sum = space->sum) {
        if (peer != g.self)
            done = schedule_receive(s, peer, space->others, done);
        done = schedule_reduce(s, sum, peer == g.self ? own : space->others,
                               peer == g.size - 1 ? to : space->sum, done);
    }
    return done;
}

/* Adds an owner's steps for one round: it folds the segment at `start` of its block, and sends the
 * result to the ranks that need it. */
static void own_round(struct schedule *s, const struct direct *d, struct round_space *space,
                      size_t start)
{
    struct group g = group_all(s);
    struct span own = segment_at(d, d->own_block, start);
    if (!own.bytes)
        return;
    struct span to = subspan(space->sum, 0, own.bytes);
    if (scatters(s))
        to = (struct span){BUFFER_OUTPUT, (ptrdiff_t)start, own.bytes};
    else if (gets_all(s, g.self))
        to = in_output(own);
    s->stream = 0;
    step folded = (d->one_by_one ? fold_one_by_one : fold_at_once)(s, space, own, to);
    space->free = folded;
    s->stream = STREAM_RESULTS;
    if (s->problem->shape.collective == REDUCE && g.self != g.root)
        space->free = schedule_send(s, g.root, to, folded);
    for (int distance = 1; s->problem->shape.collective == ALLREDUCE && distance < g.size;
         distance++)
        schedule_send(s, group_shift(&g, distance), to, folded);
}

static void plan_blocks(struct schedule *s, struct direct *d)
{
    const struct shape *shape = &s->problem->shape;
    size_t owners = shape->bytes / larger(SHORTEST_BLOCK, shape->element);
    owners = larger(1, smaller(owners, (size_t)shape->layout->ranks));
    d->blocks = scatters(s)
                    ? view_by_rank(s, BUFFER_INPUT)
                    : blocks_split(schedule_input(s, shape->bytes), (int)owners, shape->element);
    d->own_block = NOBODY;
    for (int block = 0; block < d->blocks.count; block++)
        if (owner_of(s, d, block) == s->problem->rank)
            d->own_block = block;
}

/* Chooses the segment size and reserves the scratch space. A round needs room for p segments. */
static void plan_spaces(struct schedule *s, struct direct *d)
{
    const struct shape *shape = &s->problem->shape;
    size_t ranks = (size_t)shape->layout->ranks;
    size_t room = (2 * shape->bytes + SCRATCH_ALLOWANCE / 2) / ROUNDS_AT_ONCE / ranks;
    size_t preferred =
        s->problem->parameters.segment ? s->problem->parameters.segment : USUAL_SEGMENT;
    preferred = smaller(larger(preferred, shape->bytes / MOST_SEGMENTS), room);
    d->segment = larger(1, preferred / shape->element) * shape->element;
    d->one_by_one = shape->element > room && !shape->rounds_once;
    d->space_count = d->one_by_one ? 1 : ROUNDS_AT_ONCE;
    for (int i = 0; i < d->space_count; i++) {
        size_t bytes =
            d->own_block == NOBODY ? 0 : segment_at(d, d->own_block, (size_t)i * d->segment).bytes;
        d->spaces[i] = (struct round_space){.free = AT_START, .exchanged = AT_START};
        d->spaces[i].others = schedule_scratch(s, d->one_by_one ? bytes : (ranks - 1) * bytes);
        d->spaces[i].sum = schedule_scratch(s, bytes);
    }
}

static void through_owners(struct schedule *s)
{
    struct direct d;
    plan_blocks(s, &d);
    plan_spaces(s, &d);
    size_t longest = blocks_longest(d.blocks);
    for (size_t round = 0; round * d.segment < longest; round++) {
        struct round_space *space = &d.spaces[round % (size_t)d.space_count];
        space->exchanged = contribute(s, &d, round * d.segment, space->exchanged);
        if (d.own_block != NOBODY)
            own_round(s, &d, space, round * d.segment);
    }
}

void reduction_direct(struct schedule *s)
{
    size_t bytes = s->problem->shape.bytes;
    size_t ranks = (size_t)s->problem->shape.layout->ranks;
    if (bytes <= SHORTEST_BLOCK && bytes * ranks <= SCRATCH_ALLOWANCE / 2)
        through_tree(s);
    else
        through_owners(s);
}
