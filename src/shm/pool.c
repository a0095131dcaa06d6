/* Sets up a rank's pool of cells, and lends them in turn. See pool.h. */
#include "shm/pool.h"

#include "shm/team.h"

#include <stdlib.h>

enum {
    /* How many large cells normally take turns. They are enough for a pipeline, and few enough to
     * stay in a second-level cache, from which a writer takes them back faster than from the last
     * level. The other cells serve a writer that is further ahead. */
    LARGE_IN_TURN = PASS_SLOTS + 2
};

bool node_open(struct node *node, struct region *regions, int local_rank, int local_size)
{
    node->regions = regions;
    node->local_rank = local_rank;
    node->migrating = malloc((size_t)local_size * MIGRATING_CELLS * sizeof *node->migrating);
    for (int i = 0; node->migrating && i < MIGRATING_CELLS; i++)
        node->migrating[node->migrating_count++] =
            place_of_memory(regions, regions[local_rank].migrating[i]);
    node->mapped = calloc((size_t)local_size, sizeof *node->mapped);
    return node->migrating && node->mapped;
}

static bool is_free(struct node *node, int cell, const struct team *asking)
{
    const struct loan *loan = &node->loans[cell];
    if (!loan->team)
        return true;
    /* Only the thread that runs a broadcast knows who is in its passes, and a closed team has no
     * tree in which to look up a run of readers. Such a cell is free when all ranks are done with
     * it. */
    bool knows_readers = loan->readers == READERS_PASS
                             ? loan->team == asking
                             : loan->readers > READERS_RUNS || loan->team->tree;
    return team_was_read(loan->team, loan->position, knows_readers ? loan->readers : READERS_ALL);
}

/* Returns the cell whose turn it is. All large cells take turns while output is streamed, where
 * that is faster, and on a team with a tree, where each lap costs a look at every reader's `done`
 * word. Neither reason holds where ranks share their cores and so their caches. */
static int cell_in_turn(unsigned turn, bool small, const struct team *asking)
{
    if (small)
        return (int)(turn % SMALL_CELLS);
    bool all = !asking->node->oversubscribed && (asking->streams || asking->tree);
    return SMALL_CELLS + (int)(all ? turn % LARGE_CELLS : turn % LARGE_IN_TURN);
}

/* Returns the cell whose turn it is, or else any free one that is large enough, or else
 * WHERE_PRIVATE. */
static int find(struct node *node, unsigned turn, bool small, const struct team *asking)
{
    int usual = cell_in_turn(turn, small, asking);
    if (is_free(node, usual, asking))
        return usual;
    for (int cell = small ? 0 : SMALL_CELLS; cell < CELLS; cell++)
        if (is_free(node, cell, asking))
            return cell;
    return WHERE_PRIVATE;
}

/* Returns where in a cell to put `bytes`. A fragment that does not fill a large cell takes a
 * different range of it on each lap, so that the laps cover all of its lines. */
static char *memory_in(struct node *node, int cell, unsigned turn, size_t bytes)
{
    if (cell < SMALL_CELLS)
        return node_region(node)->small[cell];
    size_t stride = SMALL_CELL;
    while (stride < bytes)
        stride *= 2;
    size_t lap = turn / LARGE_IN_TURN;
    return node_region(node)->large[cell - SMALL_CELLS] + lap * stride % LARGE_CELL;
}

struct lent pool_lend(struct node *node, size_t bytes, struct loan loan)
{
    struct lent lent = {WHERE_PRIVATE, NULL};
    if (bytes > LARGE_CELL)
        return lent;
    bool small = bytes <= SMALL_CELL;
    lock_take(&node->lock);
    unsigned turn = small ? node->next_small++ : node->next_large++;
    int cell = find(node, turn, small, loan.team);
    if (cell != WHERE_PRIVATE) {
        lent.where = place_of_memory(node->regions, memory_in(node, cell, turn, bytes));
        lent.next = memory_in(node, cell_in_turn(turn + 1, small, loan.team), turn + 1, bytes);
        node->loans[cell] = loan;
    }
    lock_release(&node->lock);
    return lent;
}

void pool_forget(struct node *node, const struct team *team)
{
    for (int cell = 0; cell < CELLS; cell++)
        if (node->loans[cell].team == team)
            node->loans[cell].team = NULL;
}
