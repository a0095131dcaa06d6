/* Chooses the method by which a rank copies its long posts (enum copy_method). Which one is fastest
 * depends on the processor, on the size of the program's pages and on the distance between the
 * cores, which changes when a virtual core or an unbound rank moves. The method changes no bit of
 * the result, so it is measured on the program's own calls.
 *
 * A writer's posts tell their readers the method, so ranks need not agree on it. Each rank chooses
 * separately for each copy class: a family of collectives and a power of two of the length. Now and
 * then it holds a trial, in which it uses each method that applies for three calls and marks its
 * posts in the last two. Writer and readers time their work on marked posts, leaving out their
 * waits, and publish the times in their channels. The writer then takes the cheapest method. */
#ifndef CHOIR_SHM_COPYING_H
#define CHOIR_SHM_COPYING_H

#include "collective/collective.h"
#include "shm/node.h"

enum {
    /* A shorter post does not repay the fence that must follow non-temporal stores. */
    SHORTEST_LONG_POST = 2048,
    /* A post must be longer than this to repay the start of a string move. */
    SHORTEST_STRING = 8192,
    /* A shorter block does not repay the system call of a single copy. */
    SHORTEST_SINGLE_COPY = 65536
};

/* A team's state for choosing and timing copy methods. While it is zeroed, posts go through the
 * caches. */
struct copying {
    /* Whether the running call must end with copying_end(). */
    bool is_active;
    /* The method of this rank's posts in the running call, and the mark that they carry. */
    enum copy_method method;
    struct copy_mark mark;
    /* Whether the last post in a cell that this rank peeked at was written BY_STRING_MOVES. */
    bool reads_strings;
    /* The copy class of the running call. */
    struct copy_class *class;
    /* When the filling of the current marked post began, and the time that the call's earlier ones
     * took. */
    double started, seconds;
    /* The team's `bytes_posted` and `bytes_read` as the call began. */
    size_t posted_before, read_before;

    /* The time and bytes of this rank's reads of posts that have the same mark and belong to the
     * same call. `call` is the position at which that call ends. */
    struct timed_reads {
        struct copy_mark mark;
        uint64_t call;
        bool is_running;
        double started, seconds;
        size_t bytes;
    } reads;

    /* How many bytes of a single-copy post this rank has read so far (single_copy.c). */
    size_t fetched;

    /* All copy classes. The first call with long posts allocates them. */
    struct copy_class *classes;
};

/* Chooses the copy method for a call. `bytes` is the length of this rank's longest block for
 * another rank, and at least SHORTEST_LONG_POST. `allows_single_copy` must be false if the blocks
 * are not contiguous or change during the call, or if the algorithm has no single copy. */
void copying_begin(struct team *team, enum collective collective, size_t bytes,
                   bool allows_single_copy);

/* Publishes the call's writing time if it was timed, and goes back to THROUGH_CACHES. Call it once
 * the readers need nothing more from this rank. */
void copying_end(struct team *team);

/* Start and stop the clock around the filling of a marked post. For a single copy, the writer's
 * time is its wait for the readers. */
void copying_start_post(struct team *team);
void copying_stop_post(struct team *team, int readers);

/* Start and stop the clock around the reading of a marked post. */
void copying_start_read(struct team *team, struct copy_mark mark, size_t bytes);
void copying_stop_read(struct team *team);

#endif
