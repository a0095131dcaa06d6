/* What a send or receive needs beside its step if it is long, or if its buffer is scattered. */
#ifndef CHOIR_ENGINE_STAGING_H
#define CHOIR_ENGINE_STAGING_H

#include "host/host.h"

enum {
    /* Longer data goes as several messages, so that a rank whose buffer is scattered never has to
     * hold more than two of them. Only it knows that, so all ranks cut alike. */
    FRAGMENT = 1 << 20,
    MOST_SCATTERED_FRAGMENTS = 2,
    /* Where the receiver knows only an upper bound, it cannot post a later fragment's receive
     * ahead. So these are as long as the same memory allows, and a power of two leaves one short.
     */
    FRAGMENT_OF_UNKNOWN_LENGTH = MOST_SCATTERED_FRAGMENTS * FRAGMENT + 4096,
    MOST_FRAGMENTS = 8 /* of a flat buffer that are in flight at once */
};

struct staging {
    struct staging *next;
    size_t full; /* the bytes of a fragment */
    size_t fragments, window, posted, done;
    MPI_Request requests[MOST_FRAGMENTS]; /* a ring */
    size_t room;
    char buffer[]; /* for the packed fragments of a scattered buffer */
};

/* Takes one of a run's unused ones, with a buffer of at least `room`. NULL without memory. */
struct staging *staging_take(struct staging **unused, size_t room);

void staging_put_back(struct staging **unused, struct staging *staging);

/* Between calls the process keeps a few, for whoever runs next. */
void staging_return(struct staging **unused);
void staging_drop_spares(void);

#endif
