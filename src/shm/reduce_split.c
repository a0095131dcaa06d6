/* A long reduce or allreduce, as a reduce-scatter followed by a gather or allgather. Each round of
 * the message is split into p blocks of call->fragment bytes. Every rank folds one of them and
 * posts the result, so all cores work and no input byte enters shared memory twice.
 *
 * The rounds are pipelined. Turn t posts the inputs of round t, folds round t - 1 and collects the
 * results of round t - 2, which gives the other ranks a turn's time to answer. */
#include "shm/reduce.h"

enum split_phase {
    POSTING,
    FOLDING,
    COLLECTING
};

/* Returns the range of the message that `count` blocks of a round cover, from rank `first`'s on. */
static struct block blocks_in_round(const struct shm_call *call, size_t round, int first, int count)
{
    size_t offset = (round * (size_t)call->team->size + (size_t)first) * call->fragment;
    size_t length =
        fragment_length(call->problem->shape.bytes, offset, (size_t)count * call->fragment);
    return (struct block){length ? (ptrdiff_t)offset : 0, length};
}

static uint64_t inputs_position(const struct shm_call *call, size_t round)
{
    return call->base + 2 * round;
}

/* A round's results are posted right after the next round's inputs, so that positions rise. */
static uint64_t results_position(const struct shm_call *call, size_t round)
{
    return inputs_position(call, round + 1) + 1;
}

/* Returns the length of `writer`'s post of inputs, which has all blocks of the round but its
 * own. */
static size_t posted_bytes(const struct shm_call *call, size_t round, int writer)
{
    return blocks_in_round(call, round, 0, call->team->size).bytes -
           blocks_in_round(call, round, writer, 1).bytes;
}

static bool post_inputs(struct shm_call *call, size_t round)
{
    struct team *team = call->team;
    uint64_t position = inputs_position(call, round);
    struct post post =
        team_reserve(team, position, posted_bytes(call, round, team->rank), READERS_ALL);
    if (!post.data)
        return false;
    struct block below = blocks_in_round(call, round, 0, team->rank);
    struct block above = blocks_in_round(call, round, team->rank + 1, team->size - 1 - team->rank);
    fill_post(team, post, 0, input_at(call, below.offset), below.bytes);
    fill_post(team, post, below.bytes, input_at(call, above.offset), above.bytes);
    team_publish(team, post, position, READERS_ALL);
    return true;
}

/* Points team->inputs at this rank's block in each other rank's post. Returns false if one has not
 * arrived yet. */
static bool peek_inputs(struct shm_call *call, size_t round, bool has_own)
{
    struct team *team = call->team;
    for (; call->in.peer < team->size; call->in.peer++) {
        int writer = call->in.peer;
        if (writer == team->rank)
            continue;
        const char *data = team_peek(team, writer, inputs_position(call, round),
                                     posted_bytes(call, round, writer), false);
        if (!data)
            return false;
        team->inputs[writer] = has_own ? data + place_in_post(call, team->rank, writer) : data;
    }
    call->in.peer = 0;
    return true;
}

/* Folds this rank's block of a round, and posts the result if others need it. Returns false if it
 * has to wait. */
static bool fold_own_block(struct shm_call *call, size_t round)
{
    struct team *team = call->team;
    struct block own = blocks_in_round(call, round, team->rank, 1);
    if (!peek_inputs(call, round, own.bytes))
        return false;
    int readers = result_readers(call);
    if (readers == team->rank || !own.bytes) {
        fold_to_output(call, own.offset, own);
        return true;
    }
    struct post post = team_reserve(team, results_position(call, round), own.bytes, readers);
    if (!post.data)
        return false;
    /* Fold into the output where possible, and copy from there to the post. But a user-defined
     * operation overwrites its right operand, and in place rank 0's output is the left one. */
    bool in_output = gets_result(call) && !(call->reduction->user && team->rank == 0 &&
                                            cursor_equal(call->input, call->output));
    fold_inputs(call, in_output ? output_at(call, own.offset) : cursor_flat(post.data), own);
    if (in_output)
        fill_post(team, post, 0, output_at(call, own.offset), own.bytes);
    else if (gets_result(call))
        cursor_unpack(output_at(call, own.offset), post.data, own.bytes);
    team_publish(team, post, results_position(call, round), readers);
    return true;
}

/* Copies the other ranks' results of a round to the output. Returns false if it has to wait. */
static bool collect_results(struct shm_call *call, size_t round)
{
    struct team *team = call->team;
    for (; gets_result(call) && call->in.peer + 1 < team->size; call->in.peer++) {
        int writer = rank_after(team, call->in.peer + 1);
        struct block block = blocks_in_round(call, round, writer, 1);
        if (!block.bytes)
            continue;
        const char *data =
            team_peek(team, writer, results_position(call, round), block.bytes, false);
        if (!data)
            return false;
        copy_to_output(call, block.offset, cursor_flat(data), block.bytes);
    }
    call->in.peer = 0;
    return true;
}

static enum progress reduce_split(struct shm_call *call)
{
    size_t turn = call->out.round;
    if (call->phase == POSTING) {
        if (turn < call->rounds && !post_inputs(call, turn))
            return PROGRESS_NONE;
        call->phase = FOLDING;
    }
    if (call->phase == FOLDING) {
        if (turn >= 1 && turn <= call->rounds && !fold_own_block(call, turn - 1))
            return PROGRESS_NONE;
        call->phase = COLLECTING;
    }
    if (turn >= 2 && !collect_results(call, turn - 2))
        return PROGRESS_NONE;
    if (turn == call->rounds + 1)
        return shm_finish(call);
    team_done_below(call->team, inputs_position(call, turn));
    call->out.round++;
    call->phase = POSTING;
    return PROGRESS_SOME;
}

void reduce_split_begin(struct shm_call *call)
{
    size_t bytes = call->problem->shape.bytes;
    size_t ranks = (size_t)call->team->size;
    size_t even = round_up(divide_up(bytes, ranks), 64) + call->reduction->element - 1;
    call->fragment = whole_elements(call, smaller(even, LARGE_CELL / (ranks - 1) / 16 * 16));
    call->rounds = rounds_for(bytes, ranks * call->fragment);
    note_footprint(call, 2 * bytes);
    if (gets_result(call))
        expect_output(call, whole_message(call));
    start_algorithm(call, reduce_split, results_position(call, call->rounds - 1) + 1 - call->base);
}
