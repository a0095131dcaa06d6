/* A node whose ranks all live in one process, for testing the shared-memory path without MPI.
 * Either one thread steps all ranks, in an order that follows rand(), or each rank gets a
 * thread. */
#ifndef CHOIR_TESTS_SHM_FAKE_NODE_H
#define CHOIR_TESTS_SHM_FAKE_NODE_H

#include "shm/path.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

/* One rank, with its current call. */
struct fake_rank {
    struct node node;
    struct team *team;
    struct problem problem;
    struct shm_call call;
    uint32_t *input, *output;
    bool finished;
    bool absent; /* fake_node_run() does not step it */
};

struct fake_node {
    int ranks;
    struct region *regions;
    struct cache_tree *tree;
    struct reduction sum;
    /* The blocks of an allgatherv. */
    struct block *blocks;
    /* For fake_node_watch_writers(): a copy of each rank's channel as last seen, and for each pair
     * of cache lines the rank that writes it, plus one. */
    struct channel *seen;
    int *writers;
    struct fake_rank by_rank[];
};

/* Opens a node on which 16 ranks share a cache and 64 a package. The team starts after
 * `position`. */
struct fake_node *fake_node_open(int ranks, uint64_t position);

/* How many ranks share a last-level cache, a NUMA node and a package. */
struct machine_model {
    int cache, numa, package;
};

struct fake_node *fake_node_open_on(const struct machine_model *machine, int ranks,
                                    uint64_t position);

/* From now on, fails the test if two ranks write to the same pair of cache lines in any channel. */
void fake_node_watch_writers(struct fake_node *fake);

void fake_node_close(struct fake_node *fake);

/* Takes all cells away from the ranks, so that every long post is an overflow. */
void fake_node_take_cells(struct fake_node *fake);

/* Returns how many requests the ranks have made to relay buffers. */
size_t fake_node_relayed(const struct fake_node *fake);

/* Begins one call on all ranks, with blocks of `count` 32-bit numbers. */
void fake_node_begin(struct fake_node *fake, enum collective collective, size_t count, int root);

/* Steps the ranks that are present until none can move. */
void fake_node_run(struct fake_node *fake);

/* Gives each rank a thread, which makes the call several times over. */
void fake_node_run_in_threads(struct fake_node *fake);

/* Asserts that a rank has finished with the right output. */
void fake_node_check(const struct fake_node *fake, int rank);

/* Begins a call, runs it, and checks the output of all ranks. */
void fake_node_call(struct fake_node *fake, enum collective collective, size_t count, int root);

#endif
