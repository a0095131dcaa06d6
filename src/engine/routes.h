/* How messages reach the ranks of a context: each rank's world rank and tags, and the counters that
 * the engine keeps about what it has sent.
 *
 * Each rank receives on a tag range of its own. Within the range, the low bits of a tag are the
 * schedule's stream (schedule/schedule.h), and the other bits come from the call's digest: a hash
 * of this call and all earlier ones on the context (collective/signature.h). So a message needs no
 * header, and a message of a different call matches no receive, unless those bits collide. */
#ifndef CHOIR_ENGINE_ROUTES_H
#define CHOIR_ENGINE_ROUTES_H

#include "schedule/schedule.h"

#include <stdatomic.h>
#include <stdint.h>

enum {
    STREAM_BITS = 4,
    /* Schedules never use the highest stream number. It carries the messages whose tags hold no
     * digest: the time reductions of races (learning/time_reduction.c), and preposted calls
     * (call/preposted.h). These are their offsets in the tag range. */
    TAG_OFFSET_TIME_REDUCTION = STREAMS,
    TAG_OFFSET_PREPOSTED = STREAMS + (1 << STREAM_BITS),
    SHORTEST_TAG_RANGE = 4 << STREAM_BITS,
    /* The length of `last_call` in struct routes. */
    REMEMBERED_PEERS = 256
};
_Static_assert(STREAMS + 1 == 1 << STREAM_BITS, "the streams fill their bits");

/* The range of message lengths that are just above the host's eager limit, and that start-up has
 * measured to be faster as several eager fragments than with the host's rendezvous handshake. Each
 * full fragment has `shortest` / 2 bytes. `longest` is `shortest` or twice that, so a message has
 * two to four fragments. Both fields are 0 if splitting does not pay. */
struct eager_split {
    size_t shortest, longest;
};

struct routes {
    const int *peers; /* each rank's world rank */
    /* The first tag of each rank's range, or NULL if all ranges start at `tag`. */
    int *tags;
    int tag;
    int range; /* the length of the shortest of the ranges: a power of two */
    struct eager_split eager_split;
    /* The flow control counters, indexed by world rank and shared by all contexts: how much this
     * rank has sent to each since its last synchronous send to it. The unit is one short message:
     * see transfer_flow_control(). */
    _Atomic unsigned short *unacknowledged;
    /* Messages sent minus messages received, in calls whose receivers do not know the lengths. The
     * sum over the job is checked at its end, since nothing else reveals a block that was sent to a
     * rank with a count of 0 for it. */
    int64_t message_balance;
    /* Indexed by rank % REMEMBERED_PEERS: the number of the last call in which this rank sent such
     * a rank a message whose existence depends on the counts. With it, a peer that waits can be
     * told that no message is coming. */
    _Atomic uint32_t last_call[REMEMBERED_PEERS];
};

/* Returns the first tag of the range on which `rank` receives. */
static inline int routes_tag(const struct routes *routes, int rank)
{
    return routes->tags ? routes->tags[rank] : routes->tag;
}

/* Returns the bits of a call's digest that are added to its tags: as many as fit above the
 * stream. */
static inline int routes_label(const struct routes *routes, uint32_t digest)
{
    return (int)(digest & (uint32_t)(routes->range - (1 << STREAM_BITS)));
}

static inline _Atomic uint32_t *routes_last_call(struct routes *routes, int rank)
{
    return &routes->last_call[rank % REMEMBERED_PEERS];
}

#endif
