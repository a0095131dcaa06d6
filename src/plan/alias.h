/* One buffer for a call's input and its output. MPI forbids that, but whether a host refuses it
 * depends on the call, on how the host was built and on its settings. */
#ifndef CHOIR_PLAN_ALIAS_H
#define CHOIR_PLAN_ALIAS_H

#include "base/arithmetic.h"
#include "base/compiler.h"
#include "plan/arguments.h"

#define NO_ALIAS PTRDIFF_MIN

/* Whether a rank's own block may be given as its place in the buffer that has all ranks'. */
ALWAYS_INLINE bool alias_may_be_inside(enum collective collective)
{
    enum family family = collective_family(collective);
    return family == FAMILY_ALLGATHER || family == FAMILY_GATHER || family == FAMILY_SCATTER;
}

ALWAYS_INLINE ptrdiff_t buffer_distance(const struct arguments *given)
{
    return (ptrdiff_t)((uintptr_t)given->send.buffer - (uintptr_t)given->receive.buffer);
}

ALWAYS_INLINE ptrdiff_t own_displacement(const struct arguments *given, const struct side *all,
                                         int rank)
{
    return all->counts ? side_displacement(given, all, rank) : rank * (ptrdiff_t)all->count;
}

/* The buffer_distance() at which it is, for a type of that size. Entry points inline this, and a
 * choice between two pointers into their arguments would force those into memory. */
ALWAYS_INLINE ptrdiff_t alias_distance(const struct arguments *given, int rank, size_t size)
{
    if (!alias_may_be_inside(given->collective))
        return NO_ALIAS;
    return (ptrdiff_t)size * (collective_family(given->collective) == FAMILY_SCATTER
                                  ? -own_displacement(given, &given->send, rank)
                                  : own_displacement(given, &given->receive, rank));
}

/* Whether the arguments of a rank that has both buffers are such as any host looks for. `size` is
 * that of the type, if both sides have the same. */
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

/* Whether this host refuses such a call, which it does without a word to the other ranks. */
bool alias_is_refused(const struct arguments *given);

#endif
