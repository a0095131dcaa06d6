/* Scan and exscan, as a left fold in rank order. A short input is posted for all, and each rank
 * folds those below it. A long one goes piece by piece down a chain of prefixes, so that a rank's
 * work does not grow with its number. */
#include "node/pieces.h"

static bool inclusive(const struct direct *call)
{
    return call->problem->shape.collective == SCAN;
}

/* Posts that fit a slot are never letters, so the lower ranks may leave them unread. */
static enum progress scan_short(struct direct *call)
{
    struct lane *lane = call->lane;
    size_t bytes = call->problem->shape.bytes;
    if (!call->out.round && lane->rank + 1 < lane->size &&
        !post_copy(lane, call->base, call->input, bytes, READERS_ALL))
        return PROGRESS_NONE;
    call->out.round = 1;
    if (!peek_all(call, lane->rank, call->base, bytes, 0))
        return PROGRESS_NONE;
    lane->inputs[lane->rank] = call->input;
    size_t ways = (size_t)lane->rank + inclusive(call);
    if (ways)
        reduction_fold(call->reduction, call->output, lane->inputs, ways, bytes);
    return direct_finish(call);
}

static enum progress scan_long(struct direct *call)
{
    struct lane *lane = call->lane;
    uint64_t position = call->base + call->in.round;
    struct block piece = piece_of(call, whole_message(call), call->in.round);
    size_t length = piece.bytes;
    const char *own = call->input + piece.offset;
    char *output = call->output + piece.offset;
    const char *prefix = NULL;
    if (lane->rank > 0 && !(prefix = lane_peek(lane, lane->rank - 1, position, length, false)))
        return PROGRESS_NONE;

    if (lane->rank + 1 < lane->size) {
        struct post post = lane_reserve(lane, position, length, lane->rank + 1);
        if (!post.data)
            return PROGRESS_NONE;
        if (prefix)
            reduction_combine(call->reduction, post.data, prefix, own, length);
        else
            fill_post(lane, post, 0, own, length);
        if (inclusive(call))
            copy_to_output(call, output, prefix ? post.data : own, length);
        lane_publish(lane, post, position, lane->rank + 1);
    } else if (inclusive(call)) {
        reduction_combine(call->reduction, output, prefix, own, length);
    }
    if (!inclusive(call) && prefix)
        copy_to_output(call, output, prefix, length);

    if (++call->in.round == call->rounds)
        return direct_finish(call);
    lane_pass(lane, position + 1);
    return PROGRESS_SOME;
}

void scan_begin(struct direct *call)
{
    size_t bytes = call->problem->shape.bytes;
    if (bytes <= SLOT_ROOM) {
        direct_plan(call, scan_short, 1);
        return;
    }
    call->piece = whole_elements(call, piece_for(bytes));
    call->rounds = rounds_for(bytes, call->piece);
    note_footprint(call, 2 * bytes);
    if (inclusive(call) || call->lane->rank > 0)
        expect_output(call, whole_message(call));
    direct_plan(call, scan_long, call->rounds);
}
