/* Turns a call's shape into the terms of the cost formulas (algorithms/costs.h), searches for each
 * algorithm's best radix and segment, and ranks the algorithms by time. */
#include "select/predict.h"

#include "base/compiler.h"
#include "hierarchy/compose.h"
#include "kernels/environment.h"

#include <math.h>

enum {
    /* Beyond this many ranks, an algorithm gets an infinite time if it has a step, or an entry in a
     * list of sizes, for every rank. */
    MOST_RANKS_OF_LINEAR_STEPS = 256,
    /* The block size that is assumed for a persistent neighbourhood collective. Once such a call
     * has worked out which of its blocks are short, the others cost it nothing extra. */
    SHORT_BLOCK = 8,
    /* The bounds of the search for a segment size. */
    MOST_SEGMENTS = 256,
    LEAST_SEGMENT = 4 * KIB
};

static const int radices[] = {2, 3, 4, 6, 8, 12, 16, 32};

/* When the order of a reduction is chosen, the IN_HALVES algorithms are favoured by this factor.
 * They all share one order, so choosing it leaves a race the most candidates. */
static const double favour_of_halves = 1.04;

/* Two formulas for the same schedule may differ in their last bits. That counts as a tie, which the
 * algorithm that comes first in the table wins. */
static bool is_faster(double seconds, double than)
{
    return seconds * (1 + 1e-6) < than;
}

static bool has_blocks(enum collective collective)
{
    return collective_family(collective) == FAMILY_ALLGATHER || collective_pairs_ranks(collective);
}

static void describe_network(struct cost_terms *t, const struct shape *shape)
{
    const struct layout *layout = shape->layout;
    const struct loggp *loggp = shape_loggp(shape);
    t->knows_switches = layout->switches > 1 && layout->switches < layout->nodes;
    int leaf = t->knows_switches ? (layout->nodes + layout->switches - 1) / layout->switches
               : loggp->leaf && !layout->box.dimensions ? loggp->leaf
                                                        : layout->nodes;
    t->ranks_per_leaf = (int)smaller((size_t)leaf * (size_t)t->ranks_per_link, (size_t)t->ranks);
    t->box = layout->box.dimensions ? &layout->box : NULL;
    t->latency = loggp->latency;
    /* The reference network's figure is for neighbours with a switch between them, and neighbours
     * in a mesh or torus have none. */
    t->near_latency = loggp->near_latency / (t->box && !shape->loggp ? 2 : 1);
    t->overhead = loggp->overhead;
    t->eager_limit = loggp->eager_limit;
    t->byte_time = t->ranks_per_link / loggp->bandwidth;
    t->uplink_byte_time = t->ranks_per_leaf < t->ranks ? t->ranks_per_leaf / loggp->uplink : 0;
}

static struct cost_terms terms_of(unsigned flags, const struct shape *shape, size_t bytes)
{
    const struct layout *layout = shape->layout;
    bool by_node = flags & COMPOSED && compose_uses_nodes(shape);
    struct cost_terms t = {
        .family = collective_family(shape->collective),
        .ranks = by_node ? layout->nodes : layout->ranks,
        .bytes = (double)bytes,
        .eager_limit = reference_loggp.eager_limit,
        .ranks_per_link = by_node || layout->nodes == 1 ? 1 : layout->most_per_node,
        .reduce_byte_time = collective_reduces(shape->collective) ? 1 / REDUCE_BANDWIDTH : 0,
        .degree = collective_follows_edges(shape->collective) ? shape->degree : layout->ranks - 1,
        .persists = shape->persists,
        .widening = (double)shape->partial_bytes / (double)shape->element};
    if (by_node && has_blocks(shape->collective))
        t.bytes *= (double)layout->ranks / layout->nodes;
    if (layout->nodes > 1) {
        describe_network(&t, shape);
        return t;
    }
    t.ranks_per_leaf = t.ranks;
    t.latency = t.near_latency = t.overhead = NODE_LATENCY;
    t.byte_time = 1 / NODE_BANDWIDTH;
    return t;
}

/* Returns the time that the stages inside the nodes add to an algorithm that runs between the
 * nodes' leaders. */
static double node_stages(const struct shape *shape, const struct cost_terms *t)
{
    const struct layout *layout = shape->layout;
    if (t->ranks == layout->ranks)
        return 0;
    bool up_and_down = !collective_has_root(shape->collective);
    double rounds = 1 + log2_above((size_t)layout->most_per_node);
    return (1 + up_and_down) * (rounds * NODE_LATENCY + t->bytes / NODE_BANDWIDTH);
}

/* Updates `best` if its algorithm is faster with the radix in `t` and some segment size. Tries the
 * `given` size or, if that is 0 and the algorithm allows a search, a range of powers of two. */
static void try_segments(struct prediction *best, struct cost_terms *t, size_t given)
{
    const struct algorithm *algorithm = best->algorithm;
    bool searches = algorithm->flags & TAKES_SEGMENT && !given && t->family != FAMILY_ALLGATHER &&
                    !(algorithm->flags & ROUNDS_ONCE);
    size_t whole = larger(power_of_two_above((size_t)t->bytes), LEAST_SEGMENT),
           segment = searches ? whole : given;
    do {
        t->segment = segment ? (double)segment : t->bytes;
        double seconds = algorithm->cost(t);
        if (is_faster(seconds, best->seconds))
            *best = (struct prediction){
                algorithm, {segment, algorithm->flags & TAKES_RADIX ? t->radix : 0}, seconds};
        segment /= 2;
    } while (searches && segment >= larger(LEAST_SEGMENT, whole / MOST_SEGMENTS));
}

struct prediction predict_one(const struct algorithm *algorithm, struct parameters parameters,
                              const struct shape *shape, size_t block)
{
    struct prediction best = {algorithm, parameters, INFINITY};
    unsigned flags = algorithm->flags;
    size_t bytes = collective_hides_sizes(shape->collective) ? block : shape->bytes;
    /* A long call runs as several parts, so one part is predicted and its time multiplied. */
    size_t parts = flags & (COMPOSED | IN_PARTS) && !has_blocks(shape->collective)
                       ? larger(divide_up(bytes, PART_BYTES), 1)
                       : 1;
    struct cost_terms t = terms_of(flags, shape, larger(bytes / parts, 1));
    /* An algorithm that forwards blocks whose sizes only their owners know must pass on a list of
     * those sizes as well. */
    bool lists_sizes = collective_hides_sizes(shape->collective) && t.family != FAMILY_NEIGHBOR &&
                       !(flags & TAKES_SHORTER);
    if (!algorithm->cost ||
        ((flags & LINEAR_STEPS || lists_sizes) && t.ranks > MOST_RANKS_OF_LINEAR_STEPS))
        return best;
    bool searches = flags & TAKES_RADIX && !parameters.radix && !(flags & WIDENS);
    for (size_t i = 0; i < (searches ? LENGTH(radices) : 1); i++) {
        t.radix = flags & TAKES_RADIX && !searches ? (int)larger((size_t)parameters.radix, 2)
                                                   : radices[i];
        try_segments(&best, &t, parameters.segment);
        /* Stop at the first radix that covers all ranks in one round. An IN_HALVES algorithm uses
         * only powers of two, so for it that is the next power of two. */
        if ((size_t)t.radix >=
            (flags & IN_HALVES ? power_of_two_above((size_t)t.ranks) : (size_t)t.ranks))
            break;
    }
    best.seconds = (double)parts * (best.seconds + node_stages(shape, &t));
    return best;
}

/* Returns whether the call is a reduction that rounds, so that the order of combining may change
 * its result. */
static bool order_matters(const struct shape *shape)
{
    return collective_reduces(shape->collective) &&
           (shape->arithmetic == ARITHMETIC_ROUNDING || shape->rounds_once);
}

/* Returns those of a prediction's parameters that affect the order of combining, with 0 for the
 * others. */
static struct parameters order_parameters(const struct prediction *prediction)
{
    unsigned flags = prediction->algorithm->flags;
    return (struct parameters){flags & SEGMENT_SETS_ORDER ? prediction->parameters.segment : 0,
                               flags & IN_HALVES ? 0 : prediction->parameters.radix};
}

/* Returns whether two algorithms can combine in the same order. Between just two leaders there is
 * only one order. */
static bool share_order(const struct algorithm *a, const struct algorithm *b,
                        const struct shape *shape)
{
    int leaders = compose_uses_nodes(shape) ? shape->layout->nodes : shape->layout->ranks;
    unsigned both = a->flags & b->flags;
    return a == b || both & IN_HALVES || (both & COMPOSED && leaders == 2);
}

bool predictions_give_same_bits(const struct prediction *a, const struct prediction *b,
                                const struct shape *shape)
{
    if (a->algorithm->runner == RUN_HOST || b->algorithm->runner == RUN_HOST)
        return !collective_reduces(shape->collective) || shape->arithmetic == ARITHMETIC_INTEGER;
    if (!order_matters(shape))
        return true;
    return share_order(a->algorithm, b->algorithm, shape) &&
           (a->algorithm != b->algorithm ||
            parameters_equal(order_parameters(a), order_parameters(b)));
}

/* Returns whether the call is a 16-bit sum that must not use this algorithm. An algorithm that
 * WIDENS rounds the exact sum, while the others add all inputs in a float, in one fold step. The
 * last bit may differ, so the number of ranks alone decides: WIDENS is used above the limit, and
 * only there. */
static bool is_wrong_for_16_bit_sum(const struct algorithm *algorithm, const struct shape *shape)
{
    enum {
        MOST_RANKS_IN_ONE_FOLD = 128
    };
    return shape->rounds_once && shape->element == 2 &&
           !(algorithm->flags & WIDENS) != (shape->layout->ranks <= MOST_RANKS_IN_ONE_FOLD);
}

/* Fills `ranked` with the algorithms that apply, the fastest first, and returns their number.
 * Unless `like` is NULL, only those that combine in the same order as `like` are included. The
 * times of the IN_HALVES algorithms are divided by `favour`. */
NEVER_INLINE int rank_algorithms(const struct shape *shape, const struct prediction *like,
                                 double favour, struct prediction *ranked)
{
    int count = 0;
    for (const struct algorithm *a = algorithms; a < algorithms + algorithm_count; a++) {
        if (a->collective != shape->collective || a->flags & FOR_LATE_RANKS ||
            algorithm_obstacle(a, shape) || (like && !share_order(a, like->algorithm, shape)))
            continue;
        if (is_wrong_for_16_bit_sum(a, shape))
            continue;
        if (sizes_may_differ(shape) && shape->bytes && !(a->flags & TAKES_SHORTER))
            continue;
        struct parameters fixed =
            like && a == like->algorithm ? order_parameters(like) : (struct parameters){0};
        struct prediction next =
            predict_one(a, fixed, shape, shape->persists ? SHORT_BLOCK : NOMINAL_BLOCK);
        if (isinf(next.seconds))
            continue;
        next.seconds /= a->flags & IN_HALVES ? favour : 1;
        int place = count++;
        for (; place > 0 && is_faster(next.seconds, ranked[place - 1].seconds); place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = next;
    }
    /* The list is empty for a reduce-scatter on very many ranks whose operation is not commutative.
     * Only `direct` can do that, so it runs however many the ranks are. */
    if (!count)
        ranked[count++] =
            (struct prediction){algorithm_find(shape->collective, "direct"), {0}, INFINITY};
    return count;
}

int predict_all(const struct shape *shape, struct prediction *ranked)
{
    struct shape sized = *shape;
    sized.bytes = shape->bytes ? (size_t)1 << size_class(shape->bytes) : 0;
    struct environment program_environment = environment_enter();
    struct prediction order;
    if (order_matters(shape)) {
        sized.loggp = NULL;
        rank_algorithms(&sized, NULL, favour_of_halves, ranked);
        order = *ranked;
        sized.loggp = shape->loggp;
    }
    int count = rank_algorithms(&sized, order_matters(shape) ? &order : NULL, 1, ranked);
    environment_leave(program_environment);
    return count;
}
