/* Tells the diagnosis what a run that has waited long is waiting for, and ends a run that has
 * failed. */
#include "engine/state.h"
#include "schedule/edges.h"

static bool is_receive_from_one_rank(const struct run *run, step s)
{
    return run->schedule.steps[s].kind == STEP_RECEIVE && run->schedule.steps[s].peer != ANY_PEER;
}

/* Returns the oldest unfinished receive from a specific rank, or NO_STEP. Sets `*request` to its
 * request, or to NULL if the receive is still probing and has not been posted. */
static step awaited_receive(const struct run *run, MPI_Request **request)
{
    for (int i = 0; i < run->outstanding; i++)
        if (*(*request = &run->requests[i]) != host.request_null &&
            is_receive_from_one_rank(run, run->request_steps[i]))
            return run->request_steps[i];
    *request = NULL;
    step s = run->follows_actions ? NO_STEP : run->waiting.first;
    while (s != NO_STEP && !is_receive_from_one_rank(run, s))
        s = run->states[s].next_queued;
    return s;
}

static int awaited_on_node(const struct run *run)
{
    return run->node_step == NO_STEP ? NOBODY : team_awaited(run->binding.team);
}

int run_awaited(const struct run *run)
{
    MPI_Request *request;
    step s = awaited_receive(run, &request);
    if (s != NO_STEP)
        return run->schedule.steps[s].peer;
    int local_rank = awaited_on_node(run);
    return local_rank == NOBODY ? NOBODY : rank_on_node(run, local_rank);
}

bool run_awaits_finished_rank(const struct run *run, int rank)
{
    int local_rank = awaited_on_node(run);
    /* The rank may have posted and then finished between the first two checks, so the first is
     * repeated. */
    return local_rank != NOBODY && rank_on_node(run, local_rank) == rank &&
           team_has_finished(run->binding.team, local_rank) && awaited_on_node(run) == local_rank;
}

struct pending_send run_pending_send(const struct run *run)
{
    for (int i = 0; run->binding.takes_shorter && i < run->outstanding; i++) {
        if (run->requests[i] == host.request_null)
            continue;
        const struct step_record *record = &run->schedule.steps[run->request_steps[i]];
        int done;
        if (record->kind == STEP_SEND &&
            !host.Request_get_status(run->requests[i], &done, MPI_STATUS_IGNORE) && !done)
            return (struct pending_send){record->peer, step_address(run, record).tag + run->label,
                                         record->from.bytes};
    }
    return (struct pending_send){.receiver = NOBODY};
}

/* Whether the oldest unexpected message from `peer` has a tag of this context but the digest bits
 * of a different call. */
static bool has_stray_message(const struct run *run, int peer)
{
    int found = false;
    MPI_Status status;
    if (host.Iprobe(peer, MPI_ANY_TAG, message_world, &found, &status) || !found)
        return false;
    const struct routes *routes = run->binding.routes;
    int offset = status.MPI_TAG - routes_tag(routes, run->binding.problem->rank);
    int stream = offset % (1 << STREAM_BITS);
    return offset >= 0 && offset < routes->range && stream < STREAMS &&
           offset - stream != run->label;
}

/* Whether no message has matched the receive or, if `request` is NULL, arrived for it. For a posted
 * receive, only cancelling it can tell. If a message has matched, the request is left complete, and
 * the run's next step finds it so. */
static bool is_unmatched(MPI_Request *request, struct address from)
{
    int flag = false;
    MPI_Status status;
    if (!request)
        return !host.Iprobe(from.peer, from.tag, message_world, &flag, &status) && !flag;
    int error = host.Cancel(request);
    while (!error && !flag)
        error = host.Request_get_status(*request, &flag, &status);
    return !error && !host.Test_cancelled(&status, &flag) && flag;
}

/* A message of another call is no mistake if the sender is merely ahead. But such a sender has sent
 * this call's message first, and messages do not overtake each other, so the receive would be
 * matched. */
bool run_finds_stray_message(struct run *run)
{
    MPI_Request *request;
    step s = awaited_receive(run, &request);
    if (s == NO_STEP)
        return false;
    const struct step_record *record = &run->schedule.steps[s];
    struct address from = step_address(run, record);
    from.tag += run->label;
    if (!has_stray_message(run, from.peer) || !is_unmatched(request, from))
        return false;
    if (request)
        host.Request_free(request);
    run->outcome.mismatch = (struct mismatch){record->peer, record->to.bytes, 0};
    run->outcome.error = ERROR_MISMATCH;
    return true;
}

bool run_awaited_may_be_missing(const struct run *run)
{
    MPI_Request *request;
    step s = awaited_receive(run, &request);
    return s == NO_STEP ? run->binding.takes_shorter
                        : message_may_be_missing(run, &run->schedule.steps[s]);
}

bool run_each_receiver(const struct run *run, void (*visit)(void *state, int rank), void *state)
{
    const struct schedule *s = &run->schedule;
    if (!run->binding.takes_shorter || s->continues)
        return false;
    bool will_grow = false;
    for (step at = 0; at < s->count; at++)
        will_grow |= s->steps[at].kind == STEP_EXTEND && !run->finished[at];
    if (will_grow && !s->knows_receivers)
        return false;
    const struct problem *problem = run->binding.problem;
    for (int rank = 0; will_grow && rank < problem->shape.layout->ranks; rank++)
        if (problem_has_block_for(problem, rank))
            visit(state, rank);
    for (const struct step_record *record = s->steps; record < s->steps + s->count; record++) {
        if (record->kind == STEP_SEND && message_may_be_missing(run, record))
            visit(state, record->peer);
        for (int local = 0; record->kind == STEP_NODE && local < run->binding.team->size; local++)
            if (problem_has_block_for(record->node, local))
                visit(state, rank_on_node(run, local));
    }
    return true;
}

void run_abandon(struct run *run, int error)
{
    run->outcome.error = error;
    for (int i = 0; i < run->outstanding; i++) {
        step s = run->request_steps[i];
        if (s == NO_STEP || run->schedule.steps[s].kind != STEP_RECEIVE)
            continue;
        if (run->requests[i] != host.request_null)
            host.Cancel(&run->requests[i]);
    }
    /* The loop above has cancelled the oldest fragment of each receive. This cancels the others. */
    for (step s = 0; !run->follows_actions && s < run->linked; s++) {
        struct staging *staging = run->states[s].staging;
        if (!staging || run->schedule.steps[s].kind != STEP_RECEIVE)
            continue;
        for (size_t fragment = staging->done + 1; fragment < staging->posted; fragment++)
            host.Cancel(&staging->requests[fragment % MOST_FRAGMENTS]);
    }
    staging_return(&run->unused_staging);
}
