/* The sizes of fragments, and the state of a send or receive that cannot be a single host message
 * on the program's buffer: one that has several fragments, or whose data is non-contiguous and must
 * be packed into a staging buffer. These structs are pooled, so repeated calls do not allocate. */
#ifndef CHOIR_ENGINE_STAGING_H
#define CHOIR_ENGINE_STAGING_H

#include "host/host.h"

enum {
    /* Longer data is sent as several messages, so that a rank with a non-contiguous buffer never
     * has to stage more than MOST_SCATTERED_FRAGMENTS of them. A rank does not know whether its
     * peer's buffer is contiguous, so all ranks fragment in the same way. */
    FRAGMENT = 1 << 20,
    MOST_SCATTERED_FRAGMENTS = 2,
    /* A receiver that knows only an upper bound of the length cannot prepost the receives of later
     * fragments. It stages one at a time, so fragments can be twice as long for the same memory.
     * The last fragment must be shorter than this. The extra 4096 bytes ensure that a length that
     * is a power of two needs no empty fragment at its end. */
    FRAGMENT_OF_UNKNOWN_LENGTH = MOST_SCATTERED_FRAGMENTS * FRAGMENT + 4096,
    /* The most fragments of a contiguous buffer that are in flight at once. */
    MOST_FRAGMENTS = 8
};

struct staging {
    /* Links the unused ones. */
    struct staging *next;
    /* The bytes in a full fragment. */
    size_t full;
    /* Numbers of fragments: in all, allowed in flight at once, posted so far, and completed. */
    size_t fragments, window, posted, done;
    /* Fragment i uses entry i % MOST_FRAGMENTS. */
    MPI_Request requests[MOST_FRAGMENTS];
    /* The size of `buffer`, which holds the packed fragments of non-contiguous data. */
    size_t room;
    char buffer[];
};

/* Returns a struct whose buffer has at least `room` bytes. It comes from the run's `unused` list or
 * the process's spares if possible, and is allocated otherwise. Returns NULL if memory runs out. */
struct staging *staging_take(struct staging **unused, size_t room);

/* Adds a struct whose message has finished to the run's `unused` list. */
void staging_put_back(struct staging **unused, struct staging *staging);

/* Empties a run's `unused` list at the end of a call. About 4 MiB of it become the process's
 * spares, for the next call of any run, and the rest is freed. */
void staging_return(struct staging **unused);

/* Frees the process's spares. */
void staging_drop_spares(void);

#endif
