/* Detects aliased buffers: a call that passes the same memory as input and output without
 * MPI_IN_PLACE. MPI forbids that, but whether a host refuses it depends on the call, on how the
 * host was built and on its settings. choir does as the host would: it leaves the call to a host
 * that refuses it, and otherwise runs it. */
#ifndef CHOIR_PLAN_ALIAS_H
#define CHOIR_PLAN_ALIAS_H

#include "base/arithmetic.h"
#include "base/compiler.h"
#include "plan/arguments.h"

/* An alias distance that no two buffers have. */
#define NO_ALIAS PTRDIFF_MIN

/* Whether the collective has one buffer with the blocks of all ranks, and another with only this
 * rank's block. The second can then be an alias that points into the middle of the first. */
ALWAYS_INLINE bool alias_may_be_inside(enum collective collective)
{
    enum family family = collective_family(collective);
    return family == FAMILY_ALLGATHER || family == FAMILY_GATHER || family == FAMILY_SCATTER;
}

ALWAYS_INLINE ptrdiff_t buffer_distance(const struct arguments *given)
{
    return (ptrdiff_t)((uintptr_t)given->send.buffer - (uintptr_t)given->receive.buffer);
}

/* Returns where the rank's block begins, in elements, on the side that has the blocks of all
 * ranks. */
ALWAYS_INLINE ptrdiff_t own_displacement(const struct arguments *given, const struct side *all,
                                         int rank)
{
    return all->counts ? side_displacement(given, all, rank) : rank * (ptrdiff_t)all->count;
}

/* Returns the buffer_distance() at which the rank's own block is aliased, for a datatype of `size`
 * bytes; or NO_ALIAS for a collective that has no such block.
 *
 * There are two calls of own_displacement() because entry points inline this, and a choice between
 * two pointers into their arguments would force those into memory. */
ALWAYS_INLINE ptrdiff_t alias_distance(const struct arguments *given, int rank, size_t size)
{
    if (!alias_may_be_inside(given->collective))
        return NO_ALIAS;
    return (ptrdiff_t)size * (collective_family(given->collective) == FAMILY_SCATTER
                                  ? -own_displacement(given, &given->send, rank)
                                  : own_displacement(given, &given->receive, rank));
}

/* Whether the buffers are aliased in one of the ways that hosts look for. The rank must have both
 * buffers. `size` is the size of the datatype, if both sides have the same. */
ALWAYS_INLINE bool alias_present(const struct arguments *given, int rank, size_t size)
{
    enum collective collective = given->collective;
    const struct side *send = &given->send, *receive = &given->receive;
    bool same_buffer = send->buffer && send->buffer == receive->buffer;
    if (collective_reduces(collective))
        return same_buffer && (send->count || send->counts);
    if (send->type != receive->type)
        return false;
    if (collective == ALLTOALLV || collective == ALLTOALLW)
        return same_buffer && send->counts == receive->counts && send->types == receive->types;
    if (collective == ALLTOALL)
        return same_buffer && send->count && send->count == receive->count;
    bool scatters = collective == SCATTER || collective == SCATTERV;
    const struct side *own = scatters ? receive : send, *all = scatters ? send : receive;
    return own->buffer && buffer_distance(given) == alias_distance(given, rank, size) &&
           own->count && (all->counts ? side_count(given, all, rank) : own->count == all->count);
}

/* Whether this host refuses such a call with aliased buffers. It does so locally, without
 * communicating with the other ranks. */
bool alias_is_refused(const struct arguments *given);

#endif
