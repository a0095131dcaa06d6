/* The collectives and their call forms, with the names that users type and files hold. */
#ifndef CHOIR_BASE_COLLECTIVE_H
#define CHOIR_BASE_COLLECTIVE_H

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

static inline bool collective_reduces(enum collective collective)
{
    return collective >= ALLREDUCE;
}

/* Whether its sums can be exact, or 16-bit sums be rounded once. A scan's are not. */
static inline bool collective_can_round_once(enum collective collective)
{
    return collective_reduces(collective) && collective != SCAN && collective != EXSCAN;
}

static inline bool collective_has_root(enum collective collective)
{
    return collective == BCAST || collective == REDUCE ||
           (collective >= GATHER && collective <= SCATTERV);
}

/* Whether MPI lets ranks differ in what they know of the sizes, so no choice may rest on them. */
static inline bool collective_hides_sizes(enum collective collective)
{
    return collective == GATHERV || collective == SCATTERV || collective == ALLTOALLV ||
           collective == ALLTOALLW;
}

/* Whether a choice may rest on the call's size. */
static inline bool collective_has_size(enum collective collective)
{
    return collective != BARRIER && !collective_hides_sizes(collective);
}

#endif
