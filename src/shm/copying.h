/* Chooses how a rank copies its long posts. Which way is fastest depends on the processor, on the
 * size of the program's pages and on the distance between the cores, which changes when a virtual
 * core or an unbound rank moves. The way changes no bit, so it is measured on the program's calls.
 *
 * A writer's posts tell their readers what to do, so ranks need not agree. Each chooses for a
 * `class`: a family of collectives and a power of two of the length. Now and then it takes every
 * way for three calls, and marks its posts in the last two. Writer and readers time their work on
 * marked posts, without their waits, and show that in their channels. */
#ifndef CHOIR_SHM_COPYING_H
#define CHOIR_SHM_COPYING_H

#include "collective/collective.h"
#include "shm/node.h"

enum {
    /* A shorter post does not repay the fence that follows stores around the caches, ... */
    SHORTEST_LONG_POST = 2048,
    /* ... or the start of a string move, ... */
    SHORTEST_STRING = 8192,
    /* ... and a shorter block does not repay a system call. */
    SHORTEST_SINGLE_COPY = 65536
};

/* Zeroed, it is ready, and posts go through the caches. */
struct copying {
    bool is_active;          /* the running call must end with copying_end() */
    enum copy_method method; /* of this rank's posts in that call */
    struct copy_mark mark;   /* likewise */
    bool reads_strings;      /* the long post that it found last came BY_STRING_MOVES */
    struct copy_class *class;
    double started, seconds; /* of the post that is being filled, and of the finished ones */
    size_t posted_before, read_before; /* the team's counts as the call began */

    /* The marked posts that this rank is reading, which were all made alike. */
    struct timed_reads {
        struct copy_mark mark;
        uint64_t call;
        bool is_running;
        double started, seconds;
        size_t bytes;
    } reads;

    size_t fetched; /* of the offer that this rank is reading: see single_copy.h */

    struct copy_class *classes; /* allocated by the first long call */
};

/* For a call in which this rank's longest block for others has `bytes`, and at least
 * SHORTEST_LONG_POST. `may_offer` is false if the blocks are scattered or change during the call,
 * or if the algorithm knows no single copy. */
void copying_begin(struct team *team, enum collective collective, size_t bytes,
                   bool allows_single_copy);

/* When its readers need nothing more of this rank. */
void copying_end(struct team *team);

/* Around the filling of a marked post. A writer's share of a single copy is its wait for the
 * readers. */
void copying_start_post(struct team *team);
void copying_stop_post(struct team *team, int readers);

/* Around the reading of one. */
void copying_start_read(struct team *team, struct copy_mark mark, size_t bytes);
void copying_stop_read(struct team *team);

#endif
