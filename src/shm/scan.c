/* A scan or exscan that is too long for short_path.h, as a left fold in rank order. The ranks form
 * a chain: each reads the prefix of the ranks below it from its predecessor, adds its own input and
 * posts that for its successor, one fragment at a time. So a rank's work does not grow with its
 * number. */
#include "shm/algorithms.h"

static bool inclusive(const struct shm_call *call)
{
    return call->problem->shape.collective == SCAN;
}

static enum progress scan(struct shm_call *call)
{
    struct team *team = call->team;
    uint64_t position = call->base + call->in.round;
    struct block fragment = fragment_of(call, whole_message(call), call->in.round);
    size_t length = fragment.bytes;
    struct cursor own = input_at(call, fragment.offset);
    const char *prefix = NULL;
    if (team->rank > 0 && !(prefix = team_peek(team, team->rank - 1, position, length, false)))
        return PROGRESS_NONE;

    if (team->rank + 1 < team->size) {
        struct post post = team_reserve(team, position, length, team->rank + 1);
        if (!post.data)
            return PROGRESS_NONE;
        if (prefix)
            reduction_combine(call->reduction, cursor_flat(post.data), cursor_flat(prefix), own,
                              length);
        else
            fill_post(team, post, 0, own, length);
        if (inclusive(call))
            copy_to_output(call, fragment.offset, prefix ? cursor_flat(post.data) : own, length);
        team_publish(team, post, position, team->rank + 1);
    } else if (inclusive(call)) {
        reduction_combine(call->reduction, output_at(call, fragment.offset), cursor_flat(prefix),
                          own, length);
    }
    if (!inclusive(call) && prefix)
        copy_to_output(call, fragment.offset, cursor_flat(prefix), length);

    if (++call->in.round == call->rounds)
        return shm_finish(call);
    team_done_below(team, position + 1);
    return PROGRESS_SOME;
}

void scan_begin(struct shm_call *call)
{
    size_t bytes = call->problem->shape.bytes;
    call->fragment = whole_elements(call, fragment_for(bytes));
    call->rounds = rounds_for(bytes, call->fragment);
    note_footprint(call, 2 * bytes);
    if (inclusive(call) || call->team->rank > 0)
        expect_output(call, whole_message(call));
    start_algorithm(call, scan, call->rounds);
}
