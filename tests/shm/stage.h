/* A node whose ranks are all played in one process: by one thread, in a seeded order, or by
 * many. */
#ifndef CHOIR_TESTS_SHM_STAGE_H
#define CHOIR_TESTS_SHM_STAGE_H

#include "shm/path.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

struct player {
    struct node node;
    struct team *team;
    struct problem problem;
    struct shm_call call;
    uint32_t *input, *output;
    bool finished;
    bool absent; /* it is not stepped */
};

struct stage {
    int ranks;
    struct region *regions;
    struct cache_tree *tree;
    struct reduction sum;
    struct block *blocks;
    struct channel *seen; /* with `writers`, see stage_watch_writers() */
    int *writers;
    struct player players[];
};

/* Sixteen ranks share a cache, and 64 a package. The teams start after `position`. */
struct stage *stage_open(int ranks, uint64_t position);

struct machine_model {
    int cache, numa, package; /* ranks in each */
};

struct stage *stage_open_on(const struct machine_model *machine, int ranks, uint64_t position);

/* From now on, fails if two ranks write one pair of lines in any channel. */
void stage_watch_writers(struct stage *stage);

void stage_close(struct stage *stage);

/* Leaves the ranks no chunk, so that every long post is an overflow. */
void stage_take_cells(struct stage *stage);

/* How many pieces have gone through a relay buffer. */
size_t stage_relayed(const struct stage *stage);

/* Begins one call on all ranks, with blocks of `count` 32-bit numbers. */
void stage_begin(struct stage *stage, enum collective collective, size_t count, int root);

/* Steps the ranks that are present until none can move. */
void stage_play(struct stage *stage);

/* Gives each rank a thread, which makes the call several times over. */
void stage_play_in_threads(struct stage *stage);

/* Asserts that a rank has finished with the right output. */
void stage_check(const struct stage *stage, int rank);

/* Begins, plays and checks all ranks. */
void stage_call(struct stage *stage, enum collective collective, size_t count, int root);

#endif
