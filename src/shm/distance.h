/* Fills a lent chunk in the way that suits how far away its readers are.
 *
 * Where they share our last-level cache, plain stores are best. Where they do not, each plain store
 * first takes its line away from them, and stores that go around the caches to memory are several
 * times as fast. hwloc cannot tell which holds for a virtual core or an unbound rank, both of which
 * move, so the writer times the two on the start of a chunk now and then. Readers need not know. */
#ifndef CHOIR_SHM_DISTANCE_H
#define CHOIR_SHM_DISTANCE_H

#include "pack/cursor.h"

enum {
    /* A shorter copy does not repay the fence that follows it. */
    SHORTEST_STREAM = 2048
};

/* Zeroed, it is ready. */
struct distance {
    bool far;
    int contrary; /* trials in a row that said otherwise */
    size_t bytes_until_trial;
};

void distance_copy(struct distance *distance, char *to, struct cursor from, size_t bytes);

#endif
