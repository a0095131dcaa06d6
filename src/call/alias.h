/* One buffer for a call's input and its output. MPI forbids that, but whether a host refuses it
 * depends on the call, on how the host was built and on its settings. */
#ifndef CHOIR_CALL_ALIAS_H
#define CHOIR_CALL_ALIAS_H

#include "base/arithmetic.h"
#include "base/speed.h"
#include "call/arguments.h"

/* Whether the arguments of a rank that has both buffers are such as any host looks for. `size` is
 * that of the type, if both sides have the same. */
ALWAYS_INLINE bool alias_present(const struct arguments *given, int rank, size_t size)
{
    enum collective collective = given->collective;
    const struct side *send = &given->send, *receive = &given->receive;
    bool one = send->buffer && send->buffer == receive->buffer;
    if (collective_reduces(collective))
        return one && (send->count || send->counts);
    if (send->type != receive->type)
        return false;
    if (collective == ALLTOALLV || collective == ALLTOALLW)
        return one && send->counts == receive->counts && send->types == receive->types;
    if (collective == ALLTOALL)
        return one && send->count && send->count == receive->count;
    bool scatters = collective == SCATTER || collective == SCATTERV;
    const struct side *own = scatters ? receive : send, *all = scatters ? send : receive;
    ptrdiff_t place = all->counts ? side_place(given, all, rank) : rank * (ptrdiff_t)all->count;
    return own->buffer && own->buffer == displace(all->buffer, place * (ptrdiff_t)size) &&
           own->count && (all->counts ? side_count(given, all, rank) : own->count == all->count);
}

/* Whether this host refuses such a call, which it does without a word to the other ranks. */
bool alias_is_refused(const struct arguments *given);

#endif
