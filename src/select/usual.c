/* The built-in rules are for one rank on each node. They choose the algorithm across the nodes, and
 * the rest is here: where an algorithm's memory would grow with the job, where all ranks take part,
 * and under several switches. */
#include "select/usual.h"

#include "algorithms/blocks.h"
#include "algorithms/compose.h"
#include "algorithms/group.h"
#include "select/built_in.h"

enum {
    /* For the algorithms whose steps, or lists of sizes, are as many as the ranks. */
    MOST_RANKS_OF_LINEAR_STEPS = 256,
    MOST_RANKS_OF_SIZE_LISTS = 64,
    /* Up to here, gathering all inputs costs less than partial sums, which are so much longer. */
    MOST_RANKS_TO_GATHER = 128
};

static struct choice named(const struct shape *shape, const char *name, int radix)
{
    return (struct choice){.algorithm = algorithm_find(shape->collective, name),
                           .parameters.radix = radix};
}

static bool scales(const struct algorithm *algorithm, const struct shape *shape,
                   const struct shape *across)
{
    if (algorithm->flags & LINEAR_STEPS)
        return (algorithm->flags & COMPOSED ? across : shape)->layout->ranks <=
               MOST_RANKS_OF_LINEAR_STEPS;
    return true;
}

static bool fits(const struct algorithm *algorithm, const struct shape *shape,
                 const struct shape *across)
{
    bool by_node = shape->layout->most_per_node > 1 && compose_uses_nodes(shape) &&
                   collective_reduces(shape->collective);
    return !algorithm_obstacle(algorithm, shape) && scales(algorithm, shape, across) &&
           (!by_node || algorithm->flags & COMPOSED);
}

static struct choice by_rules(const struct shape *shape, const struct shape *across)
{
    size_t count = 0;
    const struct rule *rules = built_in_rules(shape->collective, &count);
    for (size_t i = 0; i < count; i++)
        if (rule_matches(&rules[i], across) && fits(&algorithms[rules[i].algorithm], shape, across))
            return (struct choice){&algorithms[rules[i].algorithm], rules[i].parameters,
                                   .rule = &rules[i]};
    static const char *const logarithmic[] = {
        "circulant",     "double_tree", "bruck",   "recursive_doubling",
        "dissemination", "linear",      "pairwise"};
    for (size_t i = 0; i < LENGTH(logarithmic); i++) {
        struct choice choice = named(shape, logarithmic[i], 0);
        if (choice.algorithm && fits(choice.algorithm, shape, across))
            return choice;
    }
    return named(shape, collective_can_round_once(shape->collective) ? "direct" : "host", 0);
}

static bool has_even_leaves(const struct layout *layout)
{
    for (int leaf = 0; leaf < layout->switches; leaf++)
        if (2 * (layout->first_under[leaf + 1] - layout->first_under[leaf]) * layout->switches <
            layout->nodes)
            return false;
    return true;
}

/* Nothing tells how thin the upper links are. These cost little where they are not, and send a byte
 * through each of them once. NULL where latency counts for more. */
static const char *sparing_uplinks(const struct shape *across)
{
    const struct layout *layout = across->layout;
    size_t bytes = across->bytes, each = bytes / (size_t)layout->ranks;
    switch (collective_family(across->collective)) {
    case FAMILY_BCAST:
    case FAMILY_REDUCE:
        if (bytes < 8 * LATENCY_BYTES)
            return NULL;
        return each >= (size_t)layout->ranks * LATENCY_BYTES / 8 ? "chain" : "double_tree";
    case FAMILY_ALLGATHER:
        if (bytes < LATENCY_BYTES / 16)
            return NULL;
        return bytes >= 4 * LATENCY_BYTES ? "ring" : "by_switch";
    case FAMILY_ALLREDUCE:
        if (bytes < LATENCY_BYTES / 8)
            return NULL;
        if (has_even_leaves(layout))
            return "by_switch";
        return each >= LATENCY_BYTES ? "ring" : "double_tree";
    case FAMILY_REDUCE_SCATTER:
        return each >= LATENCY_BYTES ? "ring" : NULL;
    default:
        return NULL;
    }
}

/* Between two nodes there is no pipeline to fill, and short segments only add messages. Long ones
 * let the nodes' stages overlap with the network. */
static struct choice over_one_hop(const struct shape *shape, const struct shape *across)
{
    if (across->layout->ranks != 2)
        return (struct choice){0};
    if (shape->collective == ALLREDUCE && shape->commutative && across->bytes >= 4 * LATENCY_BYTES)
        return named(shape, "rabenseifner", 0);
    if (shape->collective == BCAST || shape->collective == REDUCE)
        return (struct choice){.algorithm = algorithm_find(shape->collective, "smp_binomial"),
                               .parameters.segment = MIB};
    return (struct choice){0};
}

/* Each owner of a slice hears from every rank. */
static struct choice rounding_once(const struct shape *shape)
{
    size_t ranks = (size_t)shape->layout->ranks;
    bool long_slices =
        ranks <= MOST_RANKS_OF_LINEAR_STEPS && shape->bytes / ranks >= MOST_RANKS_TO_GATHER;
    return named(shape, ranks <= MOST_RANKS_TO_GATHER || long_slices ? "direct" : "partial_sums",
                 0);
}

/* A block that is worth a message of its own goes straight. */
static struct choice with_equal_blocks(const struct shape *shape, const struct shape *across)
{
    bool exchanges = shape->collective == ALLTOALL;
    if (exchanges && shape->bytes <= LATENCY_BYTES / 4 &&
        shape->bytes <= 2 * PART_BYTES / (size_t)shape->layout->ranks)
        return named(shape, "smp", 0);
    if (exchanges || shape->bytes >= LATENCY_BYTES)
        return named(shape, exchanges ? "pairwise" : "linear", 0);
    struct choice choice = by_rules(shape, across);
    return choice.algorithm->flags & COMPOSED ? choice : named(shape, "binomial", MOST_RADIX);
}

struct choice usual_schedule(const struct shape *shape)
{
    const struct layout *layout = shape->layout;
    bool has_nodes = layout->nodes > 1 && layout->most_per_node > 1;
    struct layout room;
    struct shape across = compose_shape_across(shape, &room);
    if (shape->rounds_once)
        return rounding_once(shape);
    if (collective_hides_sizes(shape->collective) &&
        (has_nodes || layout->ranks > MOST_RANKS_OF_SIZE_LISTS))
        return named(shape, collective_has_root(shape->collective) ? "linear" : "pairwise", 0);
    if (has_nodes && collective_pairs_ranks(shape->collective))
        return with_equal_blocks(shape, &across);
    struct choice one_hop = over_one_hop(shape, &across);
    if (one_hop.algorithm)
        return one_hop;
    bool under_switches = layout->switches > 1 && layout->switches < layout->nodes;
    const char *name = under_switches ? sparing_uplinks(&across) : NULL;
    struct choice choice = name ? named(shape, name, 0) : (struct choice){0};
    return name && fits(choice.algorithm, shape, &across) ? choice : by_rules(shape, &across);
}
