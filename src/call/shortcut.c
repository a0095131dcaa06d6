#include "call/shortcut.h"

#include "diagnosis/mismatch.h"

static void watch(struct team *team, const struct problem *problem)
{
    struct context *context = team->owner;
    if (!team->error)
        mismatch_watch(context, context->history->calls, problem, NULL);
}

void shortcut_rest(struct team *team)
{
    watch(team, NULL);
}

int shortcut_fail(struct communicator *communicator)
{
    struct context *context = communicator->context;
    struct team *team = context->team;
    communicator->shortcuts = 0;
    if (team->error == ERROR_MISMATCH)
        mismatch_refused(context, context->history->calls, &team->mismatch);
    return communicator_fail(communicator, team->error);
}

void shortcut_step(const struct plain_call *call)
{
    bool hidden = collective_hides_sizes(call->collective);
    struct problem problem = {.shape = {call->collective, call->communicator->layout,
                                        hidden ? 0 : plain_contribution(call), call->element,
                                        .commutative = true},
                              .rank = call->communicator->rank,
                              .root = call->root,
                              .input_blocks = call->input_blocks,
                              .output_blocks = call->output_blocks,
                              .own_bytes = call->block};
    if (collective_follows_edges(call->collective)) {
        problem.neighbourhood = call->communicator->graph.neighbourhood;
        problem.shape.repeats = call->communicator->graph.repeats;
        problem.room = call->block;
    }
    struct reduction reduction = {.element = call->element, .kernel = call->kernel};
    struct shm_call shm;
    shm.team = call->communicator->context->team;
    shm.problem = &problem;
    shm.input = cursor_flat(call->input);
    shm.output = cursor_flat(call->output);
    shm.reduction = &reduction;
    shm_begin(&shm);
    unsigned turns = 0;
    for (enum progress progress; (progress = shm_step(&shm)) != PROGRESS_DONE && !shm.team->error;)
        if (progress_note(progress, &turns))
            watch(shm.team, &problem);
}

void shortcut_count(struct plain_call call, double entered, const void *site)
{
    const struct communicator *communicator = call.communicator;
    double left = record_clock();
    struct record record = {.collective = call.collective,
                            .algorithm = algorithm_find(call.collective, "shm"),
                            .reason = REASON_ONE_NODE,
                            .bytes = plain_contribution(&call),
                            .communicator = communicator->context->identity,
                            .sequence = communicator->context->calls++,
                            .ranks = communicator->size,
                            .site = site,
                            .entered = entered,
                            .left = left};
    record_call(&record);
}
