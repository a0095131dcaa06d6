/* The rows of the table of algorithms, and the check of their preconditions. */
#include "algorithms/table.h"

#include "algorithms/builders.h"
#include "base/arithmetic.h"

#include <strings.h>

/* The shared-memory path can reduce elements if one from each rank fits in this many bytes. */
#define SHM_ELEMENT_ROOM ((size_t)32768)

/* The size of the largest predefined type. The shared-memory path takes elements up to this size on
 * any number of ranks. */
#define LARGEST_PREDEFINED ((size_t)32)

/* The macros that make rows:
 * - SHM and HOST: the shared-memory path and the host's collective, which every collective has.
 * - ROW: a builder that runs among the node leaders, which is the usual case. See COMPOSED.
 * - FLAT: a builder that sees all ranks.
 * - ROUNDING_ONCE: the two algorithms that serve exact and 16-bit sums.
 * - BY_NODE: the sparse exchange that combines the short blocks between two nodes.
 * - ALONG_EDGES: all rows of a neighbourhood collective. */
// clang-format off
#define SHM(collective) \
    {collective, RUN_SHM, "shm", NULL, NULL, NEEDS_SHARED, "straight through one node's shared memory"}
#define HOST(collective) {collective, RUN_HOST, "host", NULL, NULL, 0, "the MPI library's own"}
#define FLAT(collective, name, build, cost, flags, summary) \
    {collective, RUN_SCHEDULE, name, build, cost, flags, summary}
#define ROW(collective, name, build, cost, flags, summary) \
    FLAT(collective, name, build, cost, (flags) | COMPOSED, summary)
#define ROUNDING_ONCE(collective) \
    FLAT(collective, "direct", reduction_direct, cost_direct, \
         LINEAR_STEPS | IN_PARTS | ROUNDS_ONCE | TAKES_SEGMENT, \
         "each block's inputs meet at one owner"), \
    FLAT(collective, "partial_sums", reduction_partial_sums, cost_partial_sums, \
         WIDENS | ROUNDS_ONCE | TAKES_RADIX, \
         "a tree of wide sums that merge without rounding")
#define BY_NODE(collective) \
    FLAT(collective, "smp", sparse_smp, cost_sparse_smp, TAKES_RADIX, \
         "short blocks between two nodes as one message")
#define ALONG_EDGES(collective) SHM(collective), HOST(collective), BY_NODE(collective), \
    FLAT(collective, "linear", neighbor_linear, cost_each_edge, TAKES_SHORTER, "one message for each edge")
// clang-format on

/* Keep the rows in the order of `enum collective`, since algorithm_find() does a binary search. Of
 * two rows with the same predicted time, the earlier is chosen. */
const struct algorithm algorithms[] = {
    SHM(BARRIER),
    HOST(BARRIER),
    ROW(BARRIER, "dissemination", barrier_dissemination, cost_dissemination, TAKES_RADIX,
        "signals at growing distances"),

    SHM(BCAST),
    HOST(BCAST),
    ROW(BCAST, "binomial", bcast_binomial, cost_binomial, TAKES_RADIX, "a binomial tree"),
    ROW(BCAST, "smp_binomial", bcast_pipelined_binomial, cost_pipelined_binomial,
        TAKES_SEGMENT | TAKES_RADIX, "that tree, segment by segment"),
    ROW(BCAST, "chain", bcast_chain, cost_chain, TAKES_SEGMENT,
        "a pipeline through one node after another"),
    ROW(BCAST, "double_tree", bcast_double_tree, cost_double_tree, TAKES_SEGMENT,
        "two pipelined binary trees, half the data each"),
    ROW(BCAST, "scatter_ring", bcast_scatter_ring, cost_scatter_ring, LINEAR_STEPS,
        "a binomial scatter, then a ring allgather"),
    ROW(BCAST, "rectangle", bcast_rectangle, cost_rectangle, NEEDS_BOX | TAKES_SEGMENT,
        "a pipelined tree for each port of a mesh or torus"),
    FLAT(BCAST, "arrival_chain", bcast_arrival_chain, cost_arrival_chain,
         FOR_LATE_RANKS | TAKES_SEGMENT, "the root serves ranks in the order in which they arrive"),

    SHM(ALLGATHER),
    HOST(ALLGATHER),
    ROW(ALLGATHER, "bruck", allgather_bruck, cost_bruck, TAKES_RADIX,
        "double what is held in each round, from ever farther ranks"),
    ROW(ALLGATHER, "recursive_doubling", allgather_recursive_doubling, cost_doubling, TAKES_RADIX,
        "neighbouring runs of ranks swap what they hold"),
    ROW(ALLGATHER, "circulant", allgather_circulant, cost_circulant, TAKES_RADIX,
        "like bruck, with distances that halve from p"),
    ROW(ALLGATHER, "ring", allgather_ring, cost_ring, LINEAR_STEPS | TAKES_ANY_BLOCKS,
        "pass on the block received last"),
    ROW(ALLGATHER, "smp_bruck", allgather_bruck, NULL, TAKES_RADIX, "another name for bruck"),
    ROW(ALLGATHER, "by_switch", allgather_by_switch, cost_by_switch,
        LINEAR_STEPS | TAKES_ANY_BLOCKS,
        "each block once to every leaf switch, and from there to its nodes"),
    ROW(ALLGATHER, "rectangle_ring", allgather_rectangle_ring, cost_rectangle_ring,
        LINEAR_STEPS | NEEDS_BOX, "rings on every port of a mesh or torus"),

    SHM(ALLGATHERV),
    HOST(ALLGATHERV),
    ROW(ALLGATHERV, "bruck", allgather_bruck, cost_bruck, TAKES_RADIX,
        "what a rank holds doubles in each round"),
    ROW(ALLGATHERV, "recursive_doubling", allgather_recursive_doubling, cost_doubling, TAKES_RADIX,
        "neighbouring runs of ranks swap what they hold"),
    ROW(ALLGATHERV, "ring", allgatherv_ring, cost_ring,
        LINEAR_STEPS | TAKES_SEGMENT | TAKES_ANY_BLOCKS,
        "blocks round a ring, long ones in segments"),
    ROW(ALLGATHERV, "by_switch", allgather_by_switch, cost_by_switch,
        LINEAR_STEPS | TAKES_ANY_BLOCKS,
        "each block once to every leaf switch, and from there to its nodes"),
    ROW(ALLGATHERV, "smp", allgather_bruck, NULL, TAKES_RADIX, "another name for bruck"),

    SHM(GATHER),
    HOST(GATHER),
    ROW(GATHER, "binomial", rooted_binomial, cost_rooted_binomial, TAKES_RADIX,
        "subtrees' blocks along a k-nomial tree"),
    FLAT(GATHER, "linear", rooted_linear, cost_straight, TAKES_SHORTER,
         "the root talks to every rank"),

    SHM(GATHERV),
    HOST(GATHERV),
    FLAT(GATHERV, "binomial", rooted_binomial_with_counts, cost_binomial_with_counts, TAKES_RADIX,
         "short blocks along a tree, long ones straight"),
    FLAT(GATHERV, "linear", rooted_linear, cost_straight, TAKES_SHORTER,
         "the root talks to every rank"),

    SHM(SCATTER),
    HOST(SCATTER),
    ROW(SCATTER, "binomial", rooted_binomial, cost_rooted_binomial, TAKES_RADIX,
        "subtrees' blocks along a k-nomial tree"),
    FLAT(SCATTER, "linear", rooted_linear, cost_straight, TAKES_SHORTER,
         "the root talks to every rank"),

    SHM(SCATTERV),
    HOST(SCATTERV),
    FLAT(SCATTERV, "binomial", rooted_binomial_with_counts, cost_binomial_with_counts, TAKES_RADIX,
         "short blocks along a tree, long ones straight"),
    FLAT(SCATTERV, "linear", rooted_linear, cost_straight, TAKES_SHORTER,
         "the root talks to every rank"),

    SHM(ALLTOALL),
    HOST(ALLTOALL),
    FLAT(ALLTOALL, "bruck", alltoall_bruck, cost_alltoall_bruck, LINEAR_STEPS | TAKES_RADIX,
         "blocks hop by the digits of their distance"),
    FLAT(ALLTOALL, "pairwise", alltoall_pairwise, cost_straight, TAKES_SHORTER | SWAPS_IN_PLACE,
         "each block straight to its rank, in turns"),
    FLAT(ALLTOALL, "smp", alltoall_smp, cost_alltoall_smp, 0,
         "one message from a node to each rank"),

    SHM(ALLTOALLV),
    HOST(ALLTOALLV),
    BY_NODE(ALLTOALLV),
    FLAT(ALLTOALLV, "bruck", alltoall_bruck_with_counts, cost_bruck_with_counts, TAKES_RADIX,
         "short blocks in log p rounds, long ones straight"),
    FLAT(ALLTOALLV, "pairwise", alltoall_pairwise, cost_straight, TAKES_SHORTER | SWAPS_IN_PLACE,
         "each block straight to its rank, in turns"),

    SHM(ALLTOALLW),
    HOST(ALLTOALLW),
    BY_NODE(ALLTOALLW),
    FLAT(ALLTOALLW, "bruck", alltoall_bruck_with_counts, cost_bruck_with_counts, TAKES_RADIX,
         "short blocks in log p rounds, long ones straight"),
    FLAT(ALLTOALLW, "pairwise", alltoall_pairwise, cost_straight, TAKES_SHORTER | SWAPS_IN_PLACE,
         "each block straight to its rank, in turns"),

    SHM(ALLREDUCE),
    HOST(ALLREDUCE),
    ROUNDING_ONCE(ALLREDUCE),
    ROW(ALLREDUCE, "binomial", allreduce_binomial, cost_binomial, IN_HALVES | TAKES_RADIX,
        "up a binomial tree and down again"),
    ROW(ALLREDUCE, "tree", allreduce_tree, cost_tree, TAKES_RADIX,
        "up a k-ary tree of nodes and down again"),
    ROW(ALLREDUCE, "pipelined_tree", allreduce_pipelined_tree, cost_pipelined_tree,
        TAKES_SEGMENT | TAKES_RADIX, "that tree by segment, both ways at once"),
    ROW(ALLREDUCE, "double_tree", allreduce_double_tree, cost_double_tree, TAKES_SEGMENT,
        "two pipelined binary trees, half the data each"),
    ROW(ALLREDUCE, "recursive_doubling", allreduce_recursive_doubling, cost_doubling,
        IN_HALVES | TAKES_RADIX, "neighbouring runs of ranks swap their sums"),
    ROW(ALLREDUCE, "rabenseifner", allreduce_rabenseifner, cost_rabenseifner,
        IN_HALVES | TAKES_RADIX, "reduce-scatter by halving, allgather by doubling"),
    ROW(ALLREDUCE, "circulant", allreduce_circulant, cost_circulant,
        NEEDS_COMMUTATIVE | TAKES_RADIX, "reduce-scatter and allgather in lg p rounds for any p"),
    ROW(ALLREDUCE, "ring", allreduce_ring, cost_ring, LINEAR_STEPS | NEEDS_COMMUTATIVE,
        "reduce-scatter and allgather round a ring"),
    ROW(ALLREDUCE, "swing", allreduce_swing, cost_swing, NEEDS_COMMUTATIVE,
        "halving and doubling with short hops, to and fro"),
    ROW(ALLREDUCE, "smp", allreduce_rabenseifner, NULL, IN_HALVES | TAKES_RADIX,
        "another name for rabenseifner"),
    ROW(ALLREDUCE, "smp_doubling", allreduce_recursive_doubling, NULL, IN_HALVES | TAKES_RADIX,
        "another name for recursive_doubling"),
    ROW(ALLREDUCE, "by_switch", allreduce_by_switch, cost_by_switch,
        NEEDS_COMMUTATIVE | TAKES_SEGMENT | TAKES_RADIX | SEGMENT_SETS_ORDER,
        "blocks are summed under each leaf switch, then across them"),
    ROW(ALLREDUCE, "rectangle", allreduce_rectangle, cost_rectangle,
        NEEDS_COMMUTATIVE | NEEDS_BOX | TAKES_SEGMENT,
        "a pipelined tree for each port of a mesh or torus"),
    ROW(ALLREDUCE, "rectangle_ring", allreduce_rectangle_ring, cost_rectangle_ring,
        NEEDS_COMMUTATIVE | NEEDS_BOX, "rings on every port of a mesh or torus"),
    ROW(ALLREDUCE, "offload", allreduce_offload, NULL,
        NEEDS_COMMUTATIVE | NEEDS_OFFLOAD | TAKES_SEGMENT,
        "the host's allreduce among node leaders"),

    SHM(REDUCE),
    HOST(REDUCE),
    ROW(REDUCE, "binomial", reduce_binomial, cost_binomial, IN_HALVES | TAKES_RADIX,
        "up a k-nomial tree"),
    ROW(REDUCE, "smp_binomial", reduce_pipelined_binomial, cost_pipelined_binomial,
        IN_HALVES | TAKES_SEGMENT, "that tree, segment by segment"),
    ROW(REDUCE, "chain", reduce_chain, cost_chain, NEEDS_COMMUTATIVE | TAKES_SEGMENT,
        "pipelined along one node after another"),
    ROW(REDUCE, "double_tree", reduce_double_tree, cost_double_tree,
        NEEDS_COMMUTATIVE | TAKES_SEGMENT, "half of the data up each of two trees"),
    ROW(REDUCE, "rabenseifner", reduce_rabenseifner, cost_rabenseifner, IN_HALVES | TAKES_RADIX,
        "a halving reduce-scatter, then a gather"),
    ROUNDING_ONCE(REDUCE),

    SHM(REDUCE_SCATTER),
    HOST(REDUCE_SCATTER),
    ROW(REDUCE_SCATTER, "circulant", reduce_scatter_circulant, cost_circulant,
        NEEDS_COMMUTATIVE | TAKES_RADIX, "halving for any number of ranks"),
    ROW(REDUCE_SCATTER, "ring", reduce_scatter_ring, cost_ring, LINEAR_STEPS | NEEDS_COMMUTATIVE,
        "partial sums round a ring"),
    ROW(REDUCE_SCATTER, "pairwise", reduce_scatter_pairwise, cost_straight,
        LINEAR_STEPS | NEEDS_COMMUTATIVE, "each block straight to its owner, in turns"),
    ROW(REDUCE_SCATTER, "smp", reduce_scatter_circulant, NULL, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "another name for circulant"),
    ROUNDING_ONCE(REDUCE_SCATTER),

    SHM(REDUCE_SCATTER_BLOCK),
    HOST(REDUCE_SCATTER_BLOCK),
    ROW(REDUCE_SCATTER_BLOCK, "circulant", reduce_scatter_circulant, cost_circulant,
        NEEDS_COMMUTATIVE | TAKES_RADIX, "halving for any number of ranks"),
    ROW(REDUCE_SCATTER_BLOCK, "ring", reduce_scatter_ring, cost_ring,
        LINEAR_STEPS | NEEDS_COMMUTATIVE, "partial sums round a ring"),
    ROW(REDUCE_SCATTER_BLOCK, "pairwise", reduce_scatter_pairwise, cost_straight,
        LINEAR_STEPS | NEEDS_COMMUTATIVE, "each block straight to its owner, in turns"),
    ROW(REDUCE_SCATTER_BLOCK, "smp", reduce_scatter_circulant, NULL,
        NEEDS_COMMUTATIVE | TAKES_RADIX, "another name for circulant"),
    ROUNDING_ONCE(REDUCE_SCATTER_BLOCK),

    SHM(SCAN),
    HOST(SCAN),
    ROW(SCAN, "chain", scan_chain, cost_chain, TAKES_SEGMENT,
        "a pipelined left fold along the ranks"),
    ROW(SCAN, "recursive_doubling", scan_recursive_doubling, cost_doubling, 0,
        "prefixes that double in each round"),

    SHM(EXSCAN),
    HOST(EXSCAN),
    ROW(EXSCAN, "chain", scan_chain, cost_chain, TAKES_SEGMENT,
        "a pipelined left fold along the ranks"),
    ROW(EXSCAN, "recursive_doubling", scan_recursive_doubling, cost_doubling, 0,
        "prefixes that double in each round"),

    ALONG_EDGES(NEIGHBOR_ALLGATHER),
    ALONG_EDGES(NEIGHBOR_ALLGATHERV),
    ALONG_EDGES(NEIGHBOR_ALLTOALL),
    ALONG_EDGES(NEIGHBOR_ALLTOALLV),
    ALONG_EDGES(NEIGHBOR_ALLTOALLW),
};

const size_t algorithm_count = LENGTH(algorithms);
_Static_assert(LENGTH(algorithms) < 255, "a call's history has a byte for its row");

const struct algorithm *algorithm_find(enum collective collective, const char *name)
{
    size_t first = 0;
    for (size_t end = algorithm_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (algorithms[middle].collective < collective)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < algorithm_count && algorithms[i].collective == collective; i++)
        if (strcasecmp(algorithms[i].name, name) == 0)
            return &algorithms[i];
    return NULL;
}

bool element_fits_shared_memory(size_t element, int ranks)
{
    return element <= LARGEST_PREDEFINED || element <= SHM_ELEMENT_ROOM / (size_t)ranks;
}

static const char *shared_memory_obstacle(const struct shape *shape)
{
    if (shape->layout->nodes > 1)
        return "the ranks are on more than one node";
    if (!shape->shared)
        return "the ranks have no room in shared memory";
    if (!element_fits_shared_memory(shape->element, shape->layout->ranks))
        return "one element from each rank does not fit in shared memory";
    return NULL;
}

static const char *box_obstacle(const struct layout *layout)
{
    if (layout->box.dimensions > 0)
        return NULL;
    return layout->nodes == 1 ? "the ranks are all on one node"
                              : "the nodes fill no box of a known mesh or torus";
}

const char *algorithm_obstacle(const struct algorithm *algorithm, const struct shape *shape)
{
    unsigned flags = algorithm->flags;
    if (algorithm->collective != shape->collective)
        return "it serves another collective";
    if (flags & NEEDS_SHARED)
        return shared_memory_obstacle(shape);
    if (shape->rounds_once && !(flags & ROUNDS_ONCE))
        return "it would round an exact or 16-bit sum more than once";
    if ((flags & WIDENS) && !shape->rounds_once)
        return "it is for exact and 16-bit sums";
    if ((flags & NEEDS_COMMUTATIVE) && !shape->commutative)
        return "the operation is not commutative";
    if (shape->swaps && algorithm->build && !(flags & SWAPS_IN_PLACE) &&
        (collective_has_lists(shape->collective) ||
         shape->bytes > 2 * PART_BYTES / (size_t)shape->layout->ranks))
        return "in place it would need a copy of the whole buffer";
    if ((flags & NEEDS_OFFLOAD) && !shape->may_offload)
        return "it needs a blocking call, one thread and a communicator of node leaders";
    return flags & NEEDS_BOX ? box_obstacle(shape->layout) : NULL;
}
