/* Finds the block that belongs to each edge of a neighbourhood collective, and the peers for which
 * a call has data. */
#ifndef CHOIR_SCHEDULE_EDGES_H
#define CHOIR_SCHEDULE_EDGES_H

#include "schedule/problem.h"

/* Returns the input block of an outward edge, or the output block of an inward edge. In a
 * neighbourhood allgather all outward edges have the same block. */
static inline struct block edge_block(const struct problem *problem, enum direction direction,
                                      const struct edge *edge)
{
    const struct block *list =
        direction == OUTWARD ? problem->input_blocks : problem->output_blocks;
    if (list)
        return list[edge->block];
    size_t bytes = direction == OUTWARD ? problem->own_bytes : problem->room;
    bool is_shared =
        direction == OUTWARD && collective_traits(problem->shape.collective)->send == ONE_BLOCK;
    return (struct block){is_shared ? 0 : edge->block * (ptrdiff_t)bytes, bytes};
}

/* Whether this rank may send data to `rank`. The diagnosis uses this to find a rank that waits for
 * a block that will never come. Where collective_hides_sizes(), empty blocks do not count, and a
 * gatherv's one block counts for every `rank`. For other collectives the answer is always true. */
static inline bool problem_has_block_for(const struct problem *problem, int rank)
{
    if (!collective_hides_sizes(problem->shape.collective))
        return true;
    if (!problem->neighbourhood)
        return problem->input_blocks ? problem->input_blocks[rank].bytes
                                     : problem->shape.collective == GATHERV && problem->own_bytes;
    const struct edge_list *list = &problem->neighbourhood->of[OUTWARD];
    for (int i = 0; i < list->count; i++)
        if (list->edges[i].peer == rank && edge_block(problem, OUTWARD, &list->edges[i]).bytes)
            return true;
    return false;
}

/* The edges from this rank to itself. The block of out[i] is to be copied to that of in[i]. */
struct loops {
    const struct edge *out, *in;
    int count;
};

static inline struct loops problem_loops(const struct problem *problem)
{
    const struct edge_list *lists = problem->neighbourhood->of;
    int first[2] = {0, 0}, count = 0;
    for (enum direction direction = OUTWARD; direction <= INWARD; direction++)
        while (first[direction] < lists[direction].count &&
               lists[direction].edges[first[direction]].peer != problem->rank)
            first[direction]++;
    struct loops loops = {lists[OUTWARD].edges + first[OUTWARD],
                          lists[INWARD].edges + first[INWARD], 0};
    while (first[OUTWARD] + count < lists[OUTWARD].count &&
           first[INWARD] + count < lists[INWARD].count && loops.out[count].peer == problem->rank &&
           loops.in[count].peer == problem->rank)
        loops.count = ++count;
    return loops;
}

#endif
