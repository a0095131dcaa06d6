/* A node whose ranks are all played in one process: by one thread, in a seeded order, or by
 * many. */
#ifndef CHOIR_TESTS_SHM_FAKE_NODE_H
#define CHOIR_TESTS_SHM_FAKE_NODE_H

#include "shm/path.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

struct fake_rank {
    struct node node;
    struct team *team;
    struct problem problem;
    struct shm_call call;
    uint32_t *input, *output;
    bool finished;
    bool absent; /* it is not stepped */
};

struct fake_node {
    int ranks;
    struct region *regions;
    struct cache_tree *tree;
    struct reduction sum;
    struct block *blocks;
    struct channel *seen; /* with `writers`, see stage_watch_writers() */
    int *writers;
    struct fake_rank by_rank[];
};

/* Sixteen ranks share a cache, and 64 a package. The teams start after `position`. */
struct fake_node *fake_node_open(int ranks, uint64_t position);

struct machine_model {
    int cache, numa, package; /* ranks in each */
};

struct fake_node *fake_node_open_on(const struct machine_model *machine, int ranks,
                                    uint64_t position);

/* From now on, fails if two ranks write one pair of lines in any channel. */
void fake_node_watch_writers(struct fake_node *fake);

void fake_node_close(struct fake_node *fake);

/* Leaves the ranks no chunk, so that every long post is an overflow. */
void fake_node_take_cells(struct fake_node *fake);

/* How many pieces have gone through a relay buffer. */
size_t fake_node_relayed(const struct fake_node *fake);

/* Begins one call on all ranks, with blocks of `count` 32-bit numbers. */
void fake_node_begin(struct fake_node *fake, enum collective collective, size_t count, int root);

/* Steps the ranks that are present until none can move. */
void fake_node_run(struct fake_node *fake);

/* Gives each rank a thread, which makes the call several times over. */
void fake_node_run_in_threads(struct fake_node *fake);

/* Asserts that a rank has finished with the right output. */
void fake_node_check(const struct fake_node *fake, int rank);

/* Begins, plays and checks all ranks. */
void fake_node_call(struct fake_node *fake, enum collective collective, size_t count, int root);

#endif
