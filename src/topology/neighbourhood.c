/* Builds a rank's lists of edges, and sorts them into the order that both ends agree on. */
#include "topology/neighbourhood.h"

#include "base/arithmetic.h"

#include <stdlib.h>

static int by_turn(const void *left, const void *right, void *context)
{
    const struct edge *a = left, *b = right;
    const int *place = context;
    int order = COMPARE(edge_turn(a, place[0], place[1]), edge_turn(b, place[0], place[1]));
    return order ? order : COMPARE(a->repeat, b->repeat);
}

static void sort(struct edge_list *list, int rank, int ranks)
{
    if (list->count)
        qsort_r(list->edges, (size_t)list->count, sizeof *list->edges, by_turn,
                (int[]){rank, ranks});
}

struct neighbourhood *neighbourhood_create(int rank, int ranks, const int *const peers[2],
                                           const int blocks[2], bool is_grid)
{
    size_t all = (size_t)blocks[OUTWARD] + (size_t)blocks[INWARD];
    struct neighbourhood *neighbourhood =
        calloc(1, sizeof *neighbourhood + all * sizeof(struct edge));
    for (enum direction direction = OUTWARD; neighbourhood && direction <= INWARD; direction++) {
        struct edge_list *list = &neighbourhood->of[direction];
        list->blocks = blocks[direction];
        list->edges =
            (struct edge *)(neighbourhood + 1) + (direction == INWARD ? blocks[OUTWARD] : 0);
        for (int block = 0; block < list->blocks; block++)
            /* Until the edges are sorted, `repeat` is only the key that orders those with the same
             * peer. In a grid, an incoming edge takes the number of the block that the peer
             * sends. */
            if (peers[direction][block] != NOBODY)
                list->edges[list->count++] = (struct edge){
                    peers[direction][block], block, block ^ (is_grid && direction == INWARD)};
        sort(list, rank, ranks);
        int degree = 0;
        for (struct edge *edge = list->edges; edge < list->edges + list->count; edge++) {
            edge->repeat =
                edge > list->edges && edge[-1].peer == edge->peer ? edge[-1].repeat + 1 : 0;
            neighbourhood->repeats += edge->repeat == neighbourhood->repeats;
            degree += edge->peer != rank;
            neighbourhood->has_loops |= edge->peer == rank;
        }
        neighbourhood->degree = degree > neighbourhood->degree ? degree : neighbourhood->degree;
    }
    return neighbourhood;
}

void neighbourhood_sort(struct neighbourhood *neighbourhood, int rank, int ranks)
{
    sort(&neighbourhood->of[OUTWARD], rank, ranks);
    sort(&neighbourhood->of[INWARD], rank, ranks);
}

void neighbourhood_renumber(struct neighbourhood *neighbourhood, const int *numbers, int rank,
                            int ranks)
{
    for (struct edge_list *list = neighbourhood->of; list <= &neighbourhood->of[INWARD]; list++)
        for (int i = 0; i < list->count; i++)
            list->edges[i].peer = numbers[list->edges[i].peer];
    neighbourhood_sort(neighbourhood, rank, ranks);
}
