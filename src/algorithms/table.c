#include "algorithms/table.h"

#include "algorithms/builders.h"
#include "base/arithmetic.h"

#include <strings.h>

/* The largest element that the direct path cuts a reduction into, times the ranks. */
#define SHM_ELEMENT_ROOM ((size_t)32768)

/* No predefined type is larger, and the direct path takes those on any number of ranks. */
#define LARGEST_PREDEFINED ((size_t)32)

// clang-format off
#define SHM(collective) \
    {collective, RUN_SHM, "shm", NULL, NEEDS_SHARED, "straight through one node's shared memory"}
#define HOST(collective) {collective, RUN_HOST, "host", NULL, 0, "the MPI library's own"}
#define ROW(collective, name, build, flags, summary) \
    {collective, RUN_SCHEDULE, name, build, flags, summary}
// clang-format on

const struct algorithm algorithms[] = {
    SHM(BARRIER),
    HOST(BARRIER),
    ROW(BARRIER, "dissemination", barrier_dissemination, TAKES_RADIX,
        "signals at growing distances among leaders"),

    SHM(BCAST),
    HOST(BCAST),
    ROW(BCAST, "binomial", bcast_binomial, TAKES_RADIX, "a binomial tree of all ranks"),
    ROW(BCAST, "smp_binomial", bcast_smp_binomial, TAKES_SEGMENT | TAKES_RADIX,
        "a binomial tree of node leaders, then each node"),
    ROW(BCAST, "chain", bcast_chain, TAKES_SEGMENT, "a pipeline through one node after another"),
    ROW(BCAST, "double_tree", bcast_double_tree, TAKES_SEGMENT,
        "two pipelined binary trees, half the data each"),
    ROW(BCAST, "scatter_ring", bcast_scatter_ring, 0, "a binomial scatter, then a ring allgather"),
    ROW(BCAST, "rectangle", bcast_rectangle, NEEDS_BOX | TAKES_SEGMENT,
        "a pipelined tree for each port of a mesh or torus"),
    ROW(BCAST, "arrival_chain", bcast_arrival_chain, FOR_LATE_RANKS | TAKES_SEGMENT,
        "the root serves ranks in the order in which they arrive"),

    SHM(ALLGATHER),
    HOST(ALLGATHER),
    ROW(ALLGATHER, "bruck", allgather_bruck, TAKES_RADIX,
        "double what is held in each round, from ever farther ranks"),
    ROW(ALLGATHER, "recursive_doubling", allgather_recursive_doubling, TAKES_RADIX,
        "neighbouring runs of ranks swap what they hold"),
    ROW(ALLGATHER, "circulant", allgather_circulant, TAKES_RADIX,
        "like bruck, with distances that halve from p"),
    ROW(ALLGATHER, "ring", allgather_ring, 0, "pass on the block received last"),
    ROW(ALLGATHER, "smp_bruck", allgather_smp_bruck, TAKES_RADIX,
        "each of a node's ranks fetches from a different node"),
    ROW(ALLGATHER, "rectangle_ring", allgather_rectangle_ring, NEEDS_BOX,
        "rings on every port of a mesh or torus"),

    SHM(ALLGATHERV),
    HOST(ALLGATHERV),
    ROW(ALLGATHERV, "bruck", allgatherv_bruck, TAKES_RADIX,
        "what a rank holds doubles in each round"),
    ROW(ALLGATHERV, "recursive_doubling", allgatherv_recursive_doubling, TAKES_RADIX,
        "neighbouring runs of ranks swap what they hold"),
    ROW(ALLGATHERV, "ring", allgatherv_ring, TAKES_SEGMENT,
        "blocks round a ring, long ones in segments"),
    ROW(ALLGATHERV, "smp", allgatherv_smp, TAKES_RADIX, "Bruck's exchange among node leaders"),

    SHM(GATHER),
    HOST(GATHER),
    ROW(GATHER, "binomial", rooted_binomial, TAKES_RADIX, "subtrees' blocks along a k-nomial tree"),
    ROW(GATHER, "linear", rooted_linear, 0, "the root talks to every rank"),

    SHM(GATHERV),
    HOST(GATHERV),
    ROW(GATHERV, "binomial", rooted_binomial_with_counts, TAKES_RADIX,
        "short blocks along a tree, long ones straight"),
    ROW(GATHERV, "linear", rooted_linear, 0, "the root talks to every rank"),

    SHM(SCATTER),
    HOST(SCATTER),
    ROW(SCATTER, "binomial", rooted_binomial, TAKES_RADIX,
        "subtrees' blocks along a k-nomial tree"),
    ROW(SCATTER, "linear", rooted_linear, 0, "the root talks to every rank"),

    SHM(SCATTERV),
    HOST(SCATTERV),
    ROW(SCATTERV, "binomial", rooted_binomial_with_counts, TAKES_RADIX,
        "short blocks along a tree, long ones straight"),
    ROW(SCATTERV, "linear", rooted_linear, 0, "the root talks to every rank"),

    SHM(ALLTOALL),
    HOST(ALLTOALL),
    ROW(ALLTOALL, "bruck", alltoall_bruck, TAKES_RADIX,
        "blocks hop by the digits of their distance"),
    ROW(ALLTOALL, "pairwise", alltoall_pairwise, 0, "each block straight to its rank, in turns"),
    ROW(ALLTOALL, "smp", alltoall_smp, 0, "one message from a node to each rank"),

    SHM(ALLTOALLV),
    HOST(ALLTOALLV),
    ROW(ALLTOALLV, "bruck", alltoall_bruck_with_counts, TAKES_RADIX,
        "short blocks in log p rounds, long ones straight"),
    ROW(ALLTOALLV, "pairwise", alltoall_pairwise, 0, "each block straight to its rank, in turns"),

    SHM(ALLTOALLW),
    HOST(ALLTOALLW),
    ROW(ALLTOALLW, "bruck", alltoall_bruck_with_counts, TAKES_RADIX,
        "short blocks in log p rounds, long ones straight"),
    ROW(ALLTOALLW, "pairwise", alltoall_pairwise, 0, "each block straight to its rank, in turns"),

    SHM(ALLREDUCE),
    HOST(ALLREDUCE),
    ROW(ALLREDUCE, "direct", reduction_direct, ROUNDS_ONCE | TAKES_SEGMENT,
        "each slice's inputs meet at one owner"),
    ROW(ALLREDUCE, "binomial", allreduce_binomial, TAKES_RADIX,
        "up a binomial tree and down again"),
    ROW(ALLREDUCE, "tree", allreduce_tree, TAKES_RADIX, "up a k-ary tree of nodes and down again"),
    ROW(ALLREDUCE, "pipelined_tree", allreduce_pipelined_tree, TAKES_SEGMENT | TAKES_RADIX,
        "that tree by segment, both ways at once"),
    ROW(ALLREDUCE, "double_tree", allreduce_double_tree, TAKES_SEGMENT,
        "two pipelined binary trees, half the data each"),
    ROW(ALLREDUCE, "recursive_doubling", allreduce_recursive_doubling, TAKES_RADIX,
        "neighbouring runs of ranks swap their sums"),
    ROW(ALLREDUCE, "rabenseifner", allreduce_rabenseifner, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "reduce-scatter by halving, allgather by doubling"),
    ROW(ALLREDUCE, "circulant", allreduce_circulant, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "reduce-scatter and allgather in lg p rounds for any p"),
    ROW(ALLREDUCE, "ring", allreduce_ring, NEEDS_COMMUTATIVE,
        "reduce-scatter and allgather round a ring"),
    ROW(ALLREDUCE, "swing", allreduce_swing, NEEDS_COMMUTATIVE,
        "halving and doubling with short hops, to and fro"),
    ROW(ALLREDUCE, "smp", allreduce_smp, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "each of a node's ranks halves and doubles one slice"),
    ROW(ALLREDUCE, "smp_doubling", allreduce_smp_doubling, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "each of a node's ranks swaps sums of one slice"),
    ROW(ALLREDUCE, "rectangle", allreduce_rectangle, NEEDS_COMMUTATIVE | NEEDS_BOX | TAKES_SEGMENT,
        "a pipelined tree for each port of a mesh or torus"),
    ROW(ALLREDUCE, "rectangle_ring", allreduce_rectangle_ring, NEEDS_COMMUTATIVE | NEEDS_BOX,
        "rings on every port of a mesh or torus"),
    ROW(ALLREDUCE, "offload", allreduce_offload, NEEDS_COMMUTATIVE | NEEDS_OFFLOAD | TAKES_SEGMENT,
        "the host's allreduce among node leaders"),

    SHM(REDUCE),
    HOST(REDUCE),
    ROW(REDUCE, "binomial", reduce_binomial, TAKES_RADIX, "up a k-nomial tree"),
    ROW(REDUCE, "smp_binomial", reduce_smp_binomial, TAKES_SEGMENT | TAKES_RADIX,
        "up trees inside and across nodes, pipelined"),
    ROW(REDUCE, "chain", reduce_chain, NEEDS_COMMUTATIVE | TAKES_SEGMENT,
        "pipelined along the node leaders"),
    ROW(REDUCE, "double_tree", reduce_double_tree, NEEDS_COMMUTATIVE | TAKES_SEGMENT,
        "half of the data up each of two trees"),
    ROW(REDUCE, "rabenseifner", reduce_rabenseifner, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "a halving reduce-scatter, then a gather"),
    ROW(REDUCE, "direct", reduction_direct, ROUNDS_ONCE | TAKES_SEGMENT,
        "each slice's inputs meet at one owner"),

    SHM(REDUCE_SCATTER),
    HOST(REDUCE_SCATTER),
    ROW(REDUCE_SCATTER, "circulant", reduce_scatter_circulant, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "halving for any number of ranks"),
    ROW(REDUCE_SCATTER, "ring", reduce_scatter_ring, NEEDS_COMMUTATIVE,
        "partial sums round a ring"),
    ROW(REDUCE_SCATTER, "pairwise", reduce_scatter_pairwise, NEEDS_COMMUTATIVE,
        "each block straight to its owner, in turns"),
    ROW(REDUCE_SCATTER, "smp", reduce_scatter_smp, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "inside each node, then halving among leaders"),
    ROW(REDUCE_SCATTER, "direct", reduction_direct, ROUNDS_ONCE | TAKES_SEGMENT,
        "each slice's inputs meet at one owner"),

    SHM(REDUCE_SCATTER_BLOCK),
    HOST(REDUCE_SCATTER_BLOCK),
    ROW(REDUCE_SCATTER_BLOCK, "circulant", reduce_scatter_circulant,
        NEEDS_COMMUTATIVE | TAKES_RADIX, "halving for any number of ranks"),
    ROW(REDUCE_SCATTER_BLOCK, "ring", reduce_scatter_ring, NEEDS_COMMUTATIVE,
        "partial sums round a ring"),
    ROW(REDUCE_SCATTER_BLOCK, "pairwise", reduce_scatter_pairwise, NEEDS_COMMUTATIVE,
        "each block straight to its owner, in turns"),
    ROW(REDUCE_SCATTER_BLOCK, "smp", reduce_scatter_smp, NEEDS_COMMUTATIVE | TAKES_RADIX,
        "inside each node, then halving among leaders"),
    ROW(REDUCE_SCATTER_BLOCK, "direct", reduction_direct, ROUNDS_ONCE | TAKES_SEGMENT,
        "each slice's inputs meet at one owner"),

    SHM(SCAN),
    HOST(SCAN),
    ROW(SCAN, "chain", scan_chain, TAKES_SEGMENT, "a pipelined left fold along the ranks"),
    ROW(SCAN, "recursive_doubling", scan_recursive_doubling, 0,
        "prefixes that double in each round"),

    SHM(EXSCAN),
    HOST(EXSCAN),
    ROW(EXSCAN, "chain", scan_chain, TAKES_SEGMENT, "a pipelined left fold along the ranks"),
    ROW(EXSCAN, "recursive_doubling", scan_recursive_doubling, 0,
        "prefixes that double in each round"),
};

const size_t algorithm_count = LENGTH(algorithms);

const struct algorithm *algorithm_find(enum collective collective, const char *name)
{
    for (size_t i = 0; i < algorithm_count; i++)
        if (algorithms[i].collective == collective && strcasecmp(algorithms[i].name, name) == 0)
            return &algorithms[i];
    return NULL;
}

static const char *shared_memory_obstacle(const struct shape *shape)
{
    if (shape->layout->nodes > 1)
        return "the ranks are on more than one node";
    if (!shape->shared)
        return "the ranks have no room in shared memory";
    if (shape->element > LARGEST_PREDEFINED &&
        shape->element > SHM_ELEMENT_ROOM / (size_t)shape->layout->ranks)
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
    if ((flags & NEEDS_COMMUTATIVE) && !shape->commutative)
        return "the operation is not commutative";
    if ((flags & NEEDS_OFFLOAD) && !shape->may_offload)
        return "it needs a blocking call, one thread and a communicator of node leaders";
    return flags & NEEDS_BOX ? box_obstacle(shape->layout) : NULL;
}
