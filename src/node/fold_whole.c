/* A reduction in which those who want the result read all of every input. A barrier is such an
 * allreduce of no bytes. */
#include "node/fold.h"

static bool post_whole(struct direct *call)
{
    struct block own = piece_of(call, whole_message(call), call->out.round);
    if (!post_copy(call->lane, call->base + call->out.round, call->input + own.offset, own.bytes,
                   result_readers(call)))
        return false;
    call->out.round++;
    return true;
}

static bool fold_whole_round(struct direct *call)
{
    struct block own = piece_of(call, whole_message(call), call->in.round);
    if (!peek_all(call, call->lane->size, call->base + call->in.round, own.bytes, 0))
        return false;
    /* A root posts nothing, so its next input is the one that it will fold. */
    bool posts = call->out.round < call->rounds;
    expect_input(call,
                 piece_of(call, whole_message(call), posts ? call->out.round : call->in.round + 1));
    fold_to_output(call, call->output + own.offset, call->input + own.offset, own.bytes);
    lane_pass(call->lane, call->base + ++call->in.round);
    return true;
}

/* A piece is posted before it is folded, so the output may be the input. */
static enum progress fold_whole(struct direct *call)
{
    bool moved = call->out.round < smaller(call->rounds, call->in.round + LEAD) && post_whole(call);
    moved |= call->in.round < call->out.round && fold_whole_round(call);
    bool done = call->in.round == call->rounds && call->out.round == call->rounds;
    return done ? direct_finish(call) : progress_if(moved);
}

void fold_whole_begin(struct direct *call)
{
    size_t bytes = call->problem->shape.bytes;
    bool one_way = call->problem->shape.collective == REDUCE;
    note_footprint(call, 2 * bytes);
    size_t piece = one_way ? piece_for(bytes) : two_way_piece_for(call, bytes);
    call->piece = bytes <= SHORTEST_PIECE ? bytes : whole_elements(call, piece);
    call->rounds = rounds_for(bytes, call->piece);
    if (one_way)
        (gets_result(call) ? &call->out : &call->in)->round = call->rounds;
    if (gets_result(call))
        expect_output(call, whole_message(call));
    direct_plan(call, fold_whole, call->rounds);
}
