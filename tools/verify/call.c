/* Sets up each rank's buffers for a collective, and afterwards checks its output against MPI's
 * definition of that collective. */
#include "verify/state.h"

#include "base/arithmetic.h"

#include <stdlib.h>

static const struct value unset = {.tree = TREE_UNSET};

static enum spread spread_of(const struct verifier *v, int rank, enum buffer buffer)
{
    if (collective_follows_edges(v->test->collective)) /* graph.c makes its buffers */
        return ABSENT;
    return (buffer == BUFFER_INPUT ? collective_sends : collective_receives)(v->test->collective,
                                                                             rank == v->test->root);
}

static size_t bytes_with(const struct verifier *v, int rank, enum buffer buffer, int peer)
{
    return buffer == BUFFER_INPUT ? test_case_block_bytes(v->test, rank, peer)
                                  : test_case_block_bytes(v->test, peer, rank);
}

/* Returns the block of a rank's input that is for `peer`, or of its output that is from `peer`. */
static struct block block_of(const struct verifier *v, int rank, enum buffer buffer, int peer)
{
    const struct problem *problem = &v->rank_states[rank].problem;
    enum spread spread = spread_of(v, rank, buffer);
    if (spread == LISTED_BLOCKS)
        return (buffer == BUFFER_INPUT ? problem->input_blocks : problem->output_blocks)[peer];
    size_t bytes = bytes_with(v, rank, buffer, peer);
    return (struct block){spread == EQUAL_BLOCKS ? peer * (ptrdiff_t)bytes : 0, bytes};
}

/* Draws the displacements of a buffer that has a list of counts. The blocks lie either packed in
 * rank order, or starting with any rank, in either direction, with gaps, and partly below address
 * 0. */
static bool list_blocks(struct verifier *v, int rank, enum buffer buffer, struct value value,
                        size_t *total)
{
    struct rank_state *self = &v->rank_states[rank];
    int ranks = v->test->ranks;
    if (!self->blocks)
        self->blocks = calloc(2 * (size_t)ranks, sizeof *self->blocks);
    if (!self->blocks)
        return verifier_out_of_memory(v);
    struct block *blocks = self->blocks + (buffer == BUFFER_INPUT ? 0 : ranks);
    *(buffer == BUFFER_INPUT ? &self->problem.input_blocks : &self->problem.output_blocks) = blocks;

    uint64_t state = v->test->seed + 2 * (uint64_t)rank + buffer;
    bool packed = v->test->collective == REDUCE_SCATTER || draw_below(&state, 3) == 0;
    int peer = packed ? 0 : draw_below(&state, ranks);
    int stride = packed || draw_below(&state, 2) ? 1 : ranks - 1;
    ptrdiff_t offset = packed ? 0 : -(ptrdiff_t)v->test->count * draw_below(&state, 3);
    for (int i = 0; i < ranks; i++, peer = (peer + stride) % ranks) {
        blocks[peer] = (struct block){offset, bytes_with(v, rank, buffer, peer)};
        offset += (ptrdiff_t)blocks[peer].bytes + (packed || draw_below(&state, 4) ? 0 : 5);
        *total += blocks[peer].bytes;
        if (!memory_initialise(v, &self->buffers[buffer], blocks[peer], value))
            return false;
    }
    return true;
}

static bool fill_buffer(struct verifier *v, int rank, enum buffer buffer, size_t *total)
{
    bool holds_input = buffer == BUFFER_INPUT || v->test->swaps;
    struct value value = holds_input ? value_of_input(rank, 0) : unset;
    enum spread spread = spread_of(v, rank, buffer);
    if (spread == LISTED_BLOCKS)
        return list_blocks(v, rank, buffer, value, total);
    if (spread != ABSENT)
        *total = bytes_with(v, rank, buffer, v->test->root) *
                 (spread == EQUAL_BLOCKS ? (size_t)v->test->ranks : 1);
    return memory_initialise(v, &v->rank_states[rank].buffers[buffer], (struct block){0, *total},
                             value);
}

/* Whether a rank passes MPI_IN_PLACE is its own affair, so in some trials only some do. */
static bool wants_in_place(const struct test_case *test, int rank)
{
    return test->in_place && (test->seed % 4 != 3 || scramble(test->seed + (uint64_t)rank) % 2);
}

/* Sets a rank up for MPI_IN_PLACE. The buffer that holds a single block becomes an alias of the
 * rank's own block in the other buffer, or in a reduce-scatter of that buffer's start. */
static bool put_in_place(struct verifier *v, int rank)
{
    struct rank_state *self = &v->rank_states[rank];
    enum spread input = spread_of(v, rank, BUFFER_INPUT);
    enum spread output = spread_of(v, rank, BUFFER_OUTPUT);
    bool reduces = collective_reduces(v->test->collective);
    if (input == ABSENT || output == ABSENT || (input != ONE_BLOCK && output != ONE_BLOCK))
        return true;
    enum buffer whole = input == ONE_BLOCK ? BUFFER_OUTPUT : BUFFER_INPUT;
    struct block own = block_of(v, rank, whole, rank);
    self->problem.in_place = reduces && whole == BUFFER_OUTPUT;
    self->problem.overwrites_input = reduces && whole == BUFFER_INPUT;
    own.offset = self->problem.overwrites_input ? 0 : own.offset;
    self->aliased = input == ONE_BLOCK ? BUFFER_INPUT : BUFFER_OUTPUT;
    self->alias = (struct span){whole, own.offset, own.bytes};
    return whole == BUFFER_INPUT ||
           memory_initialise(v, &self->buffers[whole], own, value_of_input(rank, -own.offset));
}

/* Describes the rank's node. About two nodes in three have shared memory. A node of more than
 * TREE_FAN ranks gets a cache tree, and every other such node has its ranks dealt out to two
 * packages. */
static bool describe_node(struct verifier *v, int rank)
{
    const struct layout *layout = v->shape.layout;
    int node = layout->node_of[rank], ranks = layout_ranks_on(layout, node);
    struct rank_state *lowest = &v->rank_states[layout_lowest_rank(layout, node)];
    uint64_t state = v->test->seed + (uint64_t)node;
    if (ranks > TREE_FAN && !lowest->tree) {
        struct locality *localities = calloc((size_t)ranks, sizeof *localities);
        for (int i = 0; localities && i < ranks; i++)
            localities[i].domain[0] = i % (1 + node % 2);
        lowest->tree = localities ? cache_tree_create(ranks, localities) : NULL;
        free(localities);
        if (!lowest->tree)
            return verifier_out_of_memory(v);
    }
    v->rank_states[rank].problem.tree = lowest->tree;
    v->rank_states[rank].problem.shape.shared = draw_below(&state, 3);
    return true;
}

static bool prepare_rank(struct verifier *v, int rank)
{
    const struct test_case *test = v->test;
    enum collective collective = test->collective;
    struct rank_state *self = &v->rank_states[rank];
    self->problem = (struct problem){.shape = v->shape,
                                     .parameters = test->parameters,
                                     .rank = rank,
                                     .root = test->root,
                                     .part_bytes = test->part_bytes};
    if (!describe_node(v, rank))
        return false;
    if (collective == GATHERV || collective == ALLGATHERV || collective == SCATTERV)
        self->problem.own_bytes =
            bytes_with(v, rank, collective == SCATTERV ? BUFFER_OUTPUT : BUFFER_INPUT, test->root);
    self->offload = self->last_offload = self->node_step = NO_STEP;

    size_t input = 0;
    size_t output = 0;
    struct block everything = {0, PTRDIFF_MAX / 2};
    if ((!test->swaps && !fill_buffer(v, rank, BUFFER_INPUT, &input)) ||
        !fill_buffer(v, rank, BUFFER_OUTPUT, &output) ||
        !memory_initialise(v, &self->buffers[BUFFER_SCRATCH], everything, unset) ||
        !memory_initialise(v, &self->notes, everything, value_of_input(rank, 0)))
        return false;
    if (test->swaps) {
        self->problem.in_place = true;
        self->problem.input_blocks = self->problem.output_blocks;
    }
    bool exchanges = collective_family(collective) == FAMILY_ALLTOALL;
    v->data_bytes = larger(v->data_bytes, exchanges ? input + output : larger(input, output));

    bool broadcasts = collective == BCAST && rank == test->root;
    self->output_is_read_only = broadcasts || (collective == EXSCAN && rank == 0);
    if (broadcasts)
        return memory_initialise(v, &self->buffers[BUFFER_OUTPUT], (struct block){0, output},
                                 value_of_input(rank, 0));
    return !wants_in_place(test, rank) || put_in_place(v, rank);
}

bool call_prepare(struct verifier *v)
{
    for (int rank = 0; rank < v->test->ranks; rank++)
        if (!prepare_rank(v, rank))
            return false;
    return !collective_follows_edges(v->test->collective) || graph_prepare(v);
}

static bool check_range(struct verifier *v, int rank, ptrdiff_t at, struct value held,
                        struct value expected)
{
    if (held.tree == TREE_UNSET)
        return verifier_fail(v, FAULT_MISPLACED, rank, NO_STEP,
                             "byte %td of the output is never written", at);
    bool reduces = collective_reduces(v->test->collective);
    if (held.shift != expected.shift || (!reduces && held.members != expected.members))
        return verifier_fail(v, FAULT_MISPLACED, rank, NO_STEP,
                             "byte %td of the output comes from the wrong place", at);
    if (held.members != expected.members)
        return verifier_fail(v, FAULT_COUNT, rank, NO_STEP,
                             "byte %td of the output does not count each of ranks %d to %d once",
                             at, expected.first, expected.last);
    if (!v->shape.commutative && held.first == OUT_OF_ORDER)
        return verifier_fail(v, FAULT_ORDER, rank, NO_STEP,
                             "byte %td of the output is not combined in rank order", at);
    if (v->shape.rounds_once && expected.first < expected.last && held.tree != TREE_FOLD)
        return verifier_fail(v, FAULT_ROUNDING, rank, NO_STEP,
                             "byte %td of the output does not come from one fold", at);
    return true;
}

bool call_check_block(struct verifier *v, int rank, struct block block, struct value expected,
                      uint64_t *fingerprint)
{
    struct contents *held = &v->operands[0];
    if (!memory_read(v, rank, NO_STEP, (struct span){BUFFER_OUTPUT, block.offset, block.bytes},
                     held))
        return false;
    for (int i = 0; i < held->count; i++) {
        const struct byte_range *range = &held->ranges[i];
        if (!check_range(v, rank, block.offset + (i ? range[-1].end : 0), range->value, expected))
            return false;
        *fingerprint = scramble(*fingerprint + (uint64_t)range->end) + range->value.tree;
    }
    return true;
}

static bool check_moved(struct verifier *v, int rank, uint64_t *fingerprint)
{
    bool one = spread_of(v, rank, BUFFER_OUTPUT) == ONE_BLOCK;
    int end = one ? v->test->root + 1 : v->test->ranks;
    for (int sender = one ? v->test->root : 0; sender < end; sender++) {
        struct value expected =
            value_of_input(sender, block_of(v, sender, BUFFER_INPUT, rank).offset);
        if (!call_check_block(v, rank, block_of(v, rank, BUFFER_OUTPUT, sender), expected,
                              fingerprint))
            return false;
    }
    return true;
}

static bool check_reduced(struct verifier *v, int rank, uint64_t *fingerprint)
{
    enum collective collective = v->test->collective;
    struct value expected = {.shift = block_of(v, 0, BUFFER_INPUT, rank).offset,
                             .last = v->test->ranks - 1};
    if (collective == SCAN || collective == EXSCAN)
        expected.last = collective == SCAN ? rank : rank - 1;
    for (int sender = 0; sender <= expected.last; sender++)
        expected.members += value_of_input(sender, 0).members;
    return expected.last < 0 ||
           call_check_block(v, rank, block_of(v, rank, BUFFER_OUTPUT, 0), expected, fingerprint);
}

/* Checks that a rank cannot leave a barrier before each of the tracked ranks has entered it. */
static bool check_waited(struct verifier *v, int rank)
{
    const struct rank_state *self = &v->rank_states[rank];
    uint64_t known_arrivals = 0;
    for (step i = 0; i < self->schedule.count; i++)
        known_arrivals |= self->progress[i].known_arrivals;
    for (int other = v->first_tracked;
         other < v->test->ranks && other < v->first_tracked + TRACKED_RANKS; other++)
        if (other != rank && !(known_arrivals >> (other - v->first_tracked) & 1))
            return verifier_fail(v, FAULT_EARLY, rank, NO_STEP,
                                 "can leave before rank %d has arrived", other);
    return true;
}

static bool check_rank(struct verifier *v, int rank, uint64_t *fingerprint)
{
    if (v->test->collective == BARRIER)
        return check_waited(v, rank);
    if (collective_follows_edges(v->test->collective))
        return graph_check(v, rank, fingerprint);
    if (spread_of(v, rank, BUFFER_OUTPUT) == ABSENT)
        return true;
    return collective_reduces(v->test->collective) ? check_reduced(v, rank, fingerprint)
                                                   : check_moved(v, rank, fingerprint);
}

bool call_check(struct verifier *v, uint64_t *fingerprint)
{
    uint64_t of_first = 0;
    *fingerprint = 0;
    for (int rank = 0; rank < v->test->ranks; rank++) {
        uint64_t own = 0;
        if (!check_rank(v, rank, &own))
            return false;
        of_first = rank == 0 ? own : of_first;
        if (v->test->collective == ALLREDUCE && own != of_first)
            return verifier_fail(v, FAULT_TREES, rank, NO_STEP,
                                 "combines the inputs in another way than rank 0");
        *fingerprint = scramble(*fingerprint) + own;
    }
    return true;
}
