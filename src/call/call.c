#include "call/call.h"

#include "base/arithmetic.h"
#include "call/leaders.h"
#include "report/record.h"

#include <string.h>

static bool is_local(struct call *call)
{
    const struct shape *shape = &call->problem.shape;
    bool alone = call->communicator->size == 1;
    if (!alone &&
        (shape->bytes || shape->collective == BARRIER || collective_hides_sizes(shape->collective)))
        return false;
    call->runner = RUN_LOCAL;
    call->algorithm = NULL;
    call->reason = alone ? REASON_ONE_RANK : REASON_NO_BYTES;
    return true;
}

static void adopt(struct call *call, const struct choice *choice)
{
    call->algorithm = choice->algorithm;
    call->runner = choice->algorithm->runner;
    call->problem.parameters = choice->parameters;
    call->reason = choice->reason;
    if (choice->reason == REASON_EXACT_SUM && call->problem.shape.element == 2)
        call->reason = REASON_WIDE_SUM;
}

/* The ranks ask their leaders only once `offload` has been chosen, so that others never pay. */
static void settle_offload(struct call *call)
{
    struct communicator *communicator = call->communicator;
    call->error = leaders_agree(communicator);
    call->problem.shape.may_offload = communicator->offload == LEADERS_READY;
    adopt(call, communicator_choose(communicator, &call->problem.shape));
}

static bool leave_to_host(struct call *call, enum reason reason)
{
    call->reason = reason;
    return false;
}

bool call_choose(struct call *call, const struct arguments *given)
{
    if (is_local(call))
        return true;
    struct communicator *communicator = call->communicator;
    struct shape *shape = &call->problem.shape;
    if (!call->context->usable)
        return leave_to_host(call, REASON_OUT_OF_TAGS);
    /* Only a persistent call has a lane to itself, and so never queues behind another. */
    bool undriven = given->form != BLOCKING && !job.driven;
    if (undriven && !(given->form == PERSISTENT && direct_posts_at_once(shape, communicator->tree)))
        return leave_to_host(call, REASON_NO_PROGRESS_HOOK);
    shape->shared = call->context->lane;
    shape->may_offload =
        given->form == BLOCKING && !job.threads && communicator->offload != LEADERS_REFUSED;
    if (given->internal || given->only_asks) {
        static const struct policy built_in;
        struct choice choice = select_algorithm(
            given->internal ? &built_in : communicator_policy(communicator), shape);
        adopt(call, &choice);
    } else {
        adopt(call, communicator_choose(communicator, shape));
        if (call->algorithm->flags & NEEDS_OFFLOAD && communicator->offload == LEADERS_UNASKED)
            settle_offload(call);
    }
    if (undriven && call->runner == RUN_SCHEDULE)
        return leave_to_host(call, REASON_NO_PROGRESS_HOOK);
    return call->runner != RUN_HOST && !call->error;
}

void call_start(struct call *call)
{
    if (call->counted) {
        call->entered = record_clock();
        call->sequence = call->runner == RUN_LOCAL ? 0 : call->context->calls++;
    }
    call->running = false;
    if (call->staged_input || call->staged_output) {
        call->error = staging_pack(call->staged_input);
        call->error = call->error ? call->error : staging_pack(call->staged_output);
    }
}

/* With one rank, every collective but these two copies a block. */
static void run_locally(const struct call *call)
{
    const struct problem *problem = &call->problem;
    enum collective collective = problem->shape.collective;
    if (call->communicator->size > 1 || collective == BCAST || collective == EXSCAN)
        return;
    struct block own = {0, problem->own_bytes};
    struct block from = problem->input_blocks ? problem->input_blocks[0] : own;
    struct block to = problem->output_blocks ? problem->output_blocks[0] : own;
    size_t bytes = smaller(from.bytes, to.bytes);
    if (bytes) /* else a buffer may be null */
        memmove(displace(call->direct.output, to.offset), displace(call->direct.input, from.offset),
                bytes);
}

static void start_schedule(struct call *call)
{
    const struct communicator *communicator = call->communicator;
    const struct problem *problem = &call->problem;
    call->run = context_run(call->context, call->algorithm, problem, call->form == PERSISTENT);
    if (!call->run) {
        call->error = MPI_ERR_NO_MEM;
        return;
    }
    bool by_tree = direct_uses_tree(&problem->shape, communicator->tree);
    struct binding binding = {.input = call->direct.input,
                              .output = call->direct.output,
                              .combiner = &call->combiner,
                              .routes = call->context->routes,
                              .node = job.node,
                              .fold_tree = by_tree ? communicator->tree : NULL,
                              .leaders = communicator->leaders};
    run_start(call->run, &binding);
}

static void start_running(struct call *call)
{
    call->running = true;
    if (call->runner == RUN_SHM) {
        call->direct.lane = call->context->lane;
        call->direct.problem = &call->problem;
        call->direct.reduction = &call->combiner.reduction;
        direct_begin(&call->direct);
    } else if (call->runner == RUN_SCHEDULE) {
        start_schedule(call);
    } else {
        run_locally(call);
    }
}

enum progress call_step(struct call *call, bool may_block)
{
    if (!call->running && !call->error)
        start_running(call);
    if (call->error || call->runner == RUN_LOCAL)
        return PROGRESS_DONE;
    if (call->runner == RUN_SHM) {
        enum progress progress = direct_step(&call->direct);
        call->error = call->direct.lane->error;
        return call->error ? PROGRESS_DONE : progress;
    }
    enum progress progress = run_step(call->run, may_block);
    call->error = run_error(call->run);
    return progress;
}

/* Where no rank knows all sizes, the report files a call under this rank's own mean block. */
static size_t bytes_for_report(const struct call *call)
{
    const struct problem *problem = &call->problem;
    if (!collective_hides_sizes(problem->shape.collective))
        return problem->shape.bytes;
    if (collective_has_root(problem->shape.collective))
        return problem->own_bytes;
    return divide_up(call->send.bytes, (size_t)call->communicator->size);
}

static void count(const struct call *call)
{
    struct record record = {
        .collective = call->problem.shape.collective,
        .form = call->form,
        .algorithm = call->algorithm,
        .reason = call->reason,
        .bytes = bytes_for_report(call),
        .communicator = call->runner == RUN_LOCAL ? 0 : call->context->identity,
        .sequence = call->sequence,
        .ranks = call->communicator->size,
        .entered = call->entered,
        .left = record_clock(),
    };
    record_call(&record);
}

void call_end(struct call *call)
{
    if (call->holds_combiner && !call->error)
        call->error = call->combiner.error;
    if (call->staged_output && !call->error)
        call->error = staging_unpack(call->staged_output);
    if (call->counted)
        count(call);
}
