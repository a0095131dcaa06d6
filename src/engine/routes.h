/* How to reach the ranks of a context.
 *
 * Each rank receives on a tag range of its own. Within it, a tag's low bits are the schedule's
 * stream, and the rest are bits of the call's digest. So a message holds nothing but the program's
 * data, and one from another call matches no receive. */
#ifndef CHOIR_ENGINE_ROUTES_H
#define CHOIR_ENGINE_ROUTES_H

#include "schedule/schedule.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    STREAM_BITS = 4,
    /* The one stream that no schedule has is for messages without a digest. These are their
     * offsets in the range. */
    TAG_OFFSET_POOLING = STREAMS,
    TAG_OFFSET_AT_ONCE = STREAMS + (1 << STREAM_BITS),
    SHORTEST_TAG_RANGE = 4 << STREAM_BITS,
    REMEMBERED_PEERS = 256
};
_Static_assert(STREAMS + 1 == 1 << STREAM_BITS, "the streams fill their bits");

/* The lengths of the messages that need a handshake, but are faster as fragments that need none,
 * each of half the shortest. Both are 0 if there are none. */
struct eager_cut {
    size_t shortest, longest;
};

struct routes {
    const int *peers; /* each rank's world rank */
    /* The first tag of each rank's range; or NULL, if for all that is `tag`. */
    int *tags;
    int tag;
    int range; /* the length of the shortest of the ranges: a power of two */
    struct eager_cut cut;
    /* By world rank, for all contexts: how much we have sent it since we last waited for it. */
    _Atomic unsigned short *unconfirmed;
    /* The messages sent less those received. Where sizes are hidden, nothing else shows a block for
     * which its receiver has a count of 0. */
    int64_t surplus;
    /* The last call in which we sent a message that might have been missing to a rank, or to
     * another with the same remainder. */
    _Atomic uint32_t last_call[REMEMBERED_PEERS];
};

static inline int routes_tag(const struct routes *routes, int rank)
{
    return routes->tags ? routes->tags[rank] : routes->tag;
}

/* The part of a tag that stands for the call. */
static inline int routes_label(const struct routes *routes, uint32_t digest)
{
    return (int)(digest & (uint32_t)(routes->range - (1 << STREAM_BITS)));
}

static inline _Atomic uint32_t *routes_last_call(struct routes *routes, int rank)
{
    return &routes->last_call[rank % REMEMBERED_PEERS];
}

#endif
