/* Sets up and checks the neighbourhood collectives by MPI's definition. They run on a random graph
 * with repeated edges, edges from a rank to itself, and blocks that have no edge. */
#include "verify/state.h"

#include "schedule/edges.h"

#include <stdlib.h>

enum {
    MOST_OUT = 7
};

/* Draws a rank's destinations into `peers`, and returns their number. Near ranks are the likeliest,
 * so that edges repeat. */
static int destinations_of(const struct test_case *test, int rank, int *peers)
{
    uint64_t state = test->seed ^ scramble((uint64_t)rank);
    int count = draw_below(&state, MOST_OUT + 1);
    for (int i = 0; i < count; i++) {
        int distance =
            draw_below(&state, 2) ? draw_below(&state, 4) : draw_below(&state, test->ranks);
        peers[i] = draw_below(&state, 8) ? (rank + distance) % test->ranks : NOBODY;
    }
    return count;
}

static size_t bytes_on_edge(const struct test_case *test, int from, int to, int repeat)
{
    bool one = collective_traits(test->collective)->send == ONE_BLOCK;
    return test_case_block_bytes(test, from, one ? 0 : to + repeat * test->ranks);
}

static bool make_neighbourhoods(struct verifier *v)
{
    int ranks = v->test->ranks, blocks[2], out[MOST_OUT];
    int *all = calloc(2 * (size_t)ranks * MOST_OUT, sizeof *all),
        *in = all + (size_t)ranks * MOST_OUT;
    for (int rank = 0; all && rank < ranks; rank++)
        for (int i = destinations_of(v->test, rank, all + (size_t)rank * MOST_OUT); i < MOST_OUT;
             i++)
            all[rank * MOST_OUT + i] = NOBODY;
    bool made = all;
    for (int rank = 0; made && rank < ranks; rank++) {
        blocks[OUTWARD] = destinations_of(v->test, rank, out);
        blocks[INWARD] = 0;
        for (int i = ranks * MOST_OUT - 1; i >= 0; i--)
            if (all[i] == rank)
                in[blocks[INWARD]++] = i / MOST_OUT;
        struct neighbourhood *own =
            neighbourhood_create(rank, ranks, (const int *const[]){out, in}, blocks, false);
        made = (v->rank_states[rank].neighbourhood = own);
        v->shape.degree = own && own->degree > v->shape.degree ? own->degree : v->shape.degree;
    }
    free(all);
    return made || verifier_out_of_memory(v);
}

/* Lays out a rank's input (OUTWARD) or output (INWARD). Blocks with displacements lie in reverse
 * order, with gaps between them. */
static bool lay_out_side(struct verifier *v, int rank, enum direction direction, struct block *list)
{
    struct rank_state *self = &v->rank_states[rank];
    struct problem *problem = &self->problem;
    const struct traits *traits = collective_traits(v->test->collective);
    const struct edge_list *edges = &self->neighbourhood->of[direction];
    struct value value =
        direction == OUTWARD ? value_of_input(rank, 0) : (struct value){.tree = TREE_UNSET};
    bool listed = (direction == OUTWARD ? traits->send : traits->receive) == LISTED_BLOCKS;
    *(direction == OUTWARD ? &problem->input_blocks : &problem->output_blocks) =
        listed ? list : NULL;
    size_t total = 0;
    for (const struct edge *edge = edges->edges; edge < edges->edges + edges->count; edge++) {
        size_t bytes = bytes_on_edge(v->test, direction == OUTWARD ? rank : edge->peer,
                                     direction == OUTWARD ? edge->peer : rank, edge->repeat);
        total += bytes + 3;
        list[edge->block] = (struct block){-(ptrdiff_t)total, bytes};
        *(direction == OUTWARD ? &problem->own_bytes : &problem->room) = bytes;
        if (!memory_initialise(v,
                               &self->buffers[direction == OUTWARD ? BUFFER_INPUT : BUFFER_OUTPUT],
                               edge_block(problem, direction, edge), value))
            return false;
    }
    v->data_bytes = larger(v->data_bytes, total);
    return true;
}

bool graph_prepare(struct verifier *v)
{
    if (!make_neighbourhoods(v))
        return false;
    for (int rank = 0; rank < v->test->ranks; rank++) {
        struct rank_state *self = &v->rank_states[rank];
        const struct edge_list *lists = self->neighbourhood->of;
        self->problem.neighbourhood = self->neighbourhood;
        self->problem.shape.degree = v->shape.degree;
        self->blocks = calloc((size_t)lists[OUTWARD].blocks + (size_t)lists[INWARD].blocks + 1,
                              sizeof *self->blocks);
        if (!self->blocks)
            return verifier_out_of_memory(v);
        if (!lay_out_side(v, rank, OUTWARD, self->blocks) ||
            !lay_out_side(v, rank, INWARD, self->blocks + lists[OUTWARD].blocks))
            return false;
    }
    return true;
}

bool graph_check(struct verifier *v, int rank, uint64_t *fingerprint)
{
    const struct problem *problem = &v->rank_states[rank].problem;
    const struct edge_list *edges = &problem->neighbourhood->of[INWARD];
    for (const struct edge *in = edges->edges; in < edges->edges + edges->count; in++) {
        const struct problem *sender = &v->rank_states[in->peer].problem;
        const struct edge *out = sender->neighbourhood->of[OUTWARD].edges;
        while (out->peer != rank || out->repeat != in->repeat)
            out++;
        struct value expected = value_of_input(in->peer, edge_block(sender, OUTWARD, out).offset);
        if (!call_check_block(v, rank, edge_block(problem, INWARD, in), expected, fingerprint))
            return false;
    }
    return true;
}
