/* The MPI collectives and their call forms: the names that users type and files hold, and what MPI
 * says of each collective's arguments. Nothing here depends on mpi.h. */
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

/* Returns the collective's name, such as "bcast". */
const char *collective_name(enum collective collective);

/* Returns the name of a collective in one form, such as "bcast", "ibcast" or "bcast_init". */
const char *call_name(enum collective collective, enum form form);

/* Parses a call's name in upper or lower case, with or without "MPI_". Returns false if the text
 * names no call. */
bool call_parse(const char *text, enum collective *collective, enum form *form);

/* A family holds the variants of one collective, such as gather and gatherv, or scan and exscan. */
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
    FAMILY_NEIGHBOR /* all neighbourhood collectives: a block for each edge, not for each rank */
};

/* How a send or receive buffer is divided into blocks. */
enum spread {
    ABSENT,       /* there is no such buffer */
    ONE_BLOCK,    /* one count for the whole buffer */
    EQUAL_BLOCKS, /* a block for each rank or edge, all with the same count */
    LISTED_BLOCKS /* a block for each rank or edge, with a list of counts */
};

enum {
    TRAIT_ROOTED = 1 << 0,
    TRAIT_REDUCES = 1 << 1,
    TRAIT_PAIRS = 1 << 2, /* each block goes from one rank to one other */
    TRAIT_TYPED = 1 << 3  /* each block has its own datatype, and a displacement in bytes */
};

struct traits {
    enum family family;
    enum spread send, receive; /* at the root, if any; bcast's one buffer counts as `receive` */
    unsigned flags;
};

/* This is inline so that the traits become constants in an entry point, which knows its
 * collective. */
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

/* These two return how the send or receive buffer is divided on the root, or on another rank. */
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

/* Whether its arguments include a list of counts. */
ALWAYS_INLINE bool collective_has_lists(enum collective collective)
{
    const struct traits *traits = collective_traits(collective);
    return traits->send == LISTED_BLOCKS || traits->receive == LISTED_BLOCKS;
}

/* Whether its sums can be made exact, or its 16-bit sums be rounded only once. A scan's cannot. */
ALWAYS_INLINE bool collective_can_round_once(enum collective collective)
{
    return collective_reduces(collective) && collective_family(collective) != FAMILY_SCAN;
}

/* Whether a rank may know only the sizes of its own blocks, as in alltoallv. No choice of algorithm
 * may then rest on the sizes, since all ranks must choose alike. */
ALWAYS_INLINE bool collective_hides_sizes(enum collective collective)
{
    return collective_follows_edges(collective) ||
           (collective_pairs_ranks(collective) && collective_has_lists(collective));
}

/* Whether the call has a size that all ranks know, on which a choice of algorithm may rest. */
ALWAYS_INLINE bool collective_has_size(enum collective collective)
{
    return collective != BARRIER && !collective_hides_sizes(collective);
}

/* The result of a step function, which advances a call as far as it can and never blocks. */
enum progress {
    PROGRESS_NONE, /* it can do nothing until another rank does */
    PROGRESS_SOME,
    PROGRESS_DONE
};

#endif
