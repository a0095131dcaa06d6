/* The collectives and their call forms, with the names that users type and files hold. */
#ifndef CHOIR_COLLECTIVE_COLLECTIVE_H
#define CHOIR_COLLECTIVE_COLLECTIVE_H

#include "base/compiler.h"

#include <stdbool.h>

enum collective {
    BARRIER,
    BCAST,
    ALLGATHER,
    ALLGATHERV,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    ALLREDUCE,
    REDUCE,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    SCAN,
    EXSCAN,
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLGATHERV,
    NEIGHBOR_ALLTOALL,
    NEIGHBOR_ALLTOALLV,
    NEIGHBOR_ALLTOALLW,
    COLLECTIVES
};

enum form {
    BLOCKING,
    NONBLOCKING,
    PERSISTENT,
    FORMS
};

/* "bcast". */
const char *collective_name(enum collective collective);

/* "bcast", "ibcast" or "bcast_init". */
const char *call_name(enum collective collective, enum form form);

/* Reads a call's name in any case, with or without "MPI_". False if it names none. */
bool call_parse(const char *text, enum collective *collective, enum form *form);

/* The collectives that differ only in how their sizes are given. */
enum family {
    FAMILY_BARRIER,
    FAMILY_BCAST,
    FAMILY_ALLGATHER,
    FAMILY_GATHER,
    FAMILY_SCATTER,
    FAMILY_ALLTOALL,
    FAMILY_ALLREDUCE,
    FAMILY_REDUCE,
    FAMILY_REDUCE_SCATTER,
    FAMILY_SCAN,
    FAMILY_NEIGHBOR /* its blocks are one for each edge of a graph, not for each rank */
};

/* How a buffer is divided among the ranks. */
enum spread {
    ABSENT,
    ONE_BLOCK,
    EQUAL_BLOCKS,
    LISTED_BLOCKS
};

enum {
    TRAIT_ROOTED = 1 << 0,
    TRAIT_REDUCES = 1 << 1,
    TRAIT_PAIRS = 1 << 2, /* each block goes from one rank to one other */
    TRAIT_TYPED = 1 << 3  /* each block has a datatype, and is displaced in bytes */
};

struct traits {
    enum family family;
    enum spread send, receive; /* at the root, if there is one */
    unsigned flags;
};

/* Inline, so that an entry point's own row becomes constants. */
ALWAYS_INLINE const struct traits *collective_traits(enum collective collective)
{
    static const struct traits table[COLLECTIVES] = {
        [BARRIER] = {FAMILY_BARRIER, ABSENT, ABSENT, 0},
        [BCAST] = {FAMILY_BCAST, ABSENT, ONE_BLOCK, TRAIT_ROOTED},
        [ALLGATHER] = {FAMILY_ALLGATHER, ONE_BLOCK, EQUAL_BLOCKS, 0},
        [ALLGATHERV] = {FAMILY_ALLGATHER, ONE_BLOCK, LISTED_BLOCKS, 0},
        [GATHER] = {FAMILY_GATHER, ONE_BLOCK, EQUAL_BLOCKS, TRAIT_ROOTED | TRAIT_PAIRS},
        [GATHERV] = {FAMILY_GATHER, ONE_BLOCK, LISTED_BLOCKS, TRAIT_ROOTED | TRAIT_PAIRS},
        [SCATTER] = {FAMILY_SCATTER, EQUAL_BLOCKS, ONE_BLOCK, TRAIT_ROOTED | TRAIT_PAIRS},
        [SCATTERV] = {FAMILY_SCATTER, LISTED_BLOCKS, ONE_BLOCK, TRAIT_ROOTED | TRAIT_PAIRS},
        [ALLTOALL] = {FAMILY_ALLTOALL, EQUAL_BLOCKS, EQUAL_BLOCKS, TRAIT_PAIRS},
        [ALLTOALLV] = {FAMILY_ALLTOALL, LISTED_BLOCKS, LISTED_BLOCKS, TRAIT_PAIRS},
        [ALLTOALLW] = {FAMILY_ALLTOALL, LISTED_BLOCKS, LISTED_BLOCKS, TRAIT_PAIRS | TRAIT_TYPED},
        [ALLREDUCE] = {FAMILY_ALLREDUCE, ONE_BLOCK, ONE_BLOCK, TRAIT_REDUCES},
        [REDUCE] = {FAMILY_REDUCE, ONE_BLOCK, ONE_BLOCK, TRAIT_ROOTED | TRAIT_REDUCES},
        [REDUCE_SCATTER] = {FAMILY_REDUCE_SCATTER, LISTED_BLOCKS, ONE_BLOCK, TRAIT_REDUCES},
        [REDUCE_SCATTER_BLOCK] = {FAMILY_REDUCE_SCATTER, EQUAL_BLOCKS, ONE_BLOCK, TRAIT_REDUCES},
        [SCAN] = {FAMILY_SCAN, ONE_BLOCK, ONE_BLOCK, TRAIT_REDUCES},
        [EXSCAN] = {FAMILY_SCAN, ONE_BLOCK, ONE_BLOCK, TRAIT_REDUCES},
        [NEIGHBOR_ALLGATHER] = {FAMILY_NEIGHBOR, ONE_BLOCK, EQUAL_BLOCKS, TRAIT_PAIRS},
        [NEIGHBOR_ALLGATHERV] = {FAMILY_NEIGHBOR, ONE_BLOCK, LISTED_BLOCKS, TRAIT_PAIRS},
        [NEIGHBOR_ALLTOALL] = {FAMILY_NEIGHBOR, EQUAL_BLOCKS, EQUAL_BLOCKS, TRAIT_PAIRS},
        [NEIGHBOR_ALLTOALLV] = {FAMILY_NEIGHBOR, LISTED_BLOCKS, LISTED_BLOCKS, TRAIT_PAIRS},
        [NEIGHBOR_ALLTOALLW] = {FAMILY_NEIGHBOR, LISTED_BLOCKS, LISTED_BLOCKS,
                                TRAIT_PAIRS | TRAIT_TYPED},
    };
    return &table[collective];
}

ALWAYS_INLINE enum family collective_family(enum collective collective)
{
    return collective_traits(collective)->family;
}

ALWAYS_INLINE bool collective_reduces(enum collective collective)
{
    return collective_traits(collective)->flags & TRAIT_REDUCES;
}

ALWAYS_INLINE bool collective_has_root(enum collective collective)
{
    return collective_traits(collective)->flags & TRAIT_ROOTED;
}

ALWAYS_INLINE bool collective_pairs_ranks(enum collective collective)
{
    return collective_traits(collective)->flags & TRAIT_PAIRS;
}

ALWAYS_INLINE bool collective_is_typed(enum collective collective)
{
    return collective_traits(collective)->flags & TRAIT_TYPED;
}

ALWAYS_INLINE bool collective_follows_edges(enum collective collective)
{
    return collective_family(collective) == FAMILY_NEIGHBOR;
}

/* Of the root, or of another rank. */
ALWAYS_INLINE enum spread collective_sends(enum collective collective, bool is_root)
{
    bool away = !is_root && collective_family(collective) == FAMILY_SCATTER;
    return away ? ABSENT : collective_traits(collective)->send;
}

ALWAYS_INLINE enum spread collective_receives(enum collective collective, bool is_root)
{
    enum family family = collective_family(collective);
    bool away = !is_root && (family == FAMILY_GATHER || family == FAMILY_REDUCE);
    return away ? ABSENT : collective_traits(collective)->receive;
}

ALWAYS_INLINE bool collective_has_lists(enum collective collective)
{
    const struct traits *traits = collective_traits(collective);
    return traits->send == LISTED_BLOCKS || traits->receive == LISTED_BLOCKS;
}

/* Whether its sums can be exact, or 16-bit sums be rounded once. A scan's are not. */
ALWAYS_INLINE bool collective_can_round_once(enum collective collective)
{
    return collective_reduces(collective) && collective_family(collective) != FAMILY_SCAN;
}

/* Whether MPI lets ranks differ in what they know of the sizes, so no choice may rest on them. */
ALWAYS_INLINE bool collective_hides_sizes(enum collective collective)
{
    return collective_follows_edges(collective) ||
           (collective_pairs_ranks(collective) && collective_has_lists(collective));
}

/* Whether a choice may rest on the call's size. */
ALWAYS_INLINE bool collective_has_size(enum collective collective)
{
    return collective != BARRIER && !collective_hides_sizes(collective);
}

/* What a step function, which never blocks, has to say. */

enum progress {
    PROGRESS_NONE, /* it needs another rank */
    PROGRESS_SOME,
    PROGRESS_DONE
};

#endif
