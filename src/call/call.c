#include "call/call.h"

#include "base/arithmetic.h"
#include "communicator/channels.h"
#include "communicator/leaders.h"
#include "diagnosis/choice_code.h"
#include "diagnosis/mismatch.h"
#include "report/record.h"
#include "schedule/edges.h"

/* SimGrid has no neighbourhood collectives. Our persistent ones advance there in waits and tests.
 */
#ifdef CHOIR_SIMULATED
#define SIMULATED true
#else
#define SIMULATED false
#endif

static bool is_local(struct call *call)
{
    const struct shape *shape = &call->problem.shape;
    bool alone = call->alone;
    if (!alone &&
        (shape->bytes || shape->collective == BARRIER || collective_hides_sizes(shape->collective)))
        return false;
    call->runner = RUN_LOCAL;
    call->takes_shorter = true;
    call->algorithm = NULL;
    call->reason = call->communicator->size == 1 ? REASON_ONE_RANK
                   : alone                       ? REASON_NO_NEIGHBOURS
                                                 : REASON_NO_BYTES;
    return true;
}

static void adopt(struct call *call, const struct choice *choice)
{
    call->algorithm = choice->algorithm;
    call->runner = choice->algorithm->runner;
    call->takes_shorter = collective_hides_sizes(choice->algorithm->collective) ||
                          (collective_pairs_ranks(choice->algorithm->collective) &&
                           (call->runner == RUN_SHM || choice->algorithm->flags & TAKES_SHORTER));
    call->problem.parameters = choice->parameters;
    call->reason = choice->reason;
    if (choice->reason == REASON_EXACT_SUM && call->problem.shape.element == 2)
        call->reason = REASON_WIDE_SUM;
}

static bool is_open_to_learning(const struct choice *choice)
{
    return !choice->algorithm || choice->reason == REASON_ONE_NODE;
}

/* The ranks ask their leaders only once `offload` has been chosen, so that others never pay. */
static void choose_for_program(struct call *call, const struct arguments *given)
{
    struct communicator *communicator = call->communicator;
    struct shape *shape = &call->problem.shape;
    struct choice choice = *communicator_choose(communicator, shape);
    if (choice.algorithm && choice.algorithm->flags & NEEDS_OFFLOAD && !given->only_asks &&
        communicator->offload == LEADERS_UNASKED) {
        call->error = leaders_agree(communicator);
        shape->may_offload = communicator->offload == LEADERS_READY;
        choice = *communicator_choose(communicator, shape);
    }
    if (!call->error && is_open_to_learning(&choice))
        call->error = learner_choose(call, given, &choice);
    if (!call->error)
        adopt(call, &choice);
}

static bool leave_to_host(struct call *call, enum reason reason)
{
    call->reason = reason;
    return false;
}

static bool choose_at_once(struct call *call, const struct arguments *given)
{
    if (!given->internal && call->communicator->handed >> given->collective & 1)
        return leave_to_host(call, REASON_FORCED);
    call->algorithm = algorithm_find(given->collective, "linear"); /* NULL for the allgather */
    call->runner = RUN_AT_ONCE;
    call->takes_shorter = true;
    call->reason = REASON_NO_PROGRESS_HOOK;
    return true;
}

bool call_choose(struct call *call, const struct arguments *given)
{
    struct communicator *communicator = call->communicator;
    if (call->alone && communicator->graph.state == GRAPH_SERVED &&
        communicator->handed >> given->collective & 1)
        return leave_to_host(call, REASON_FORCED); /* with the ranks that have neighbours */
    if (is_local(call))
        return true;
    struct shape *shape = &call->problem.shape;
    if (!call->context->usable)
        return leave_to_host(call, REASON_OUT_OF_TAGS);
    /* Only a persistent call has a team to itself, and so never queues behind another. */
    bool undriven = given->form != BLOCKING && !job.driven && !(SIMULATED && shape->persists);
    if (undriven && (given->internal || collective_follows_edges(given->collective)))
        return choose_at_once(call, given);
    if (undriven && !(given->form == PERSISTENT && shm_posts_at_once(shape, communicator->tree)))
        return leave_to_host(call, REASON_NO_PROGRESS_HOOK);
    if (given->form == BLOCKING && !given->internal && !given->only_asks &&
        channels_bid_is_due(call->context) && (call->error = channels_bid(communicator)))
        return false;
    shape->shared = call->context->team;
    shape->swaps = collective_family(shape->collective) == FAMILY_ALLTOALL &&
                   given->send.buffer == MPI_IN_PLACE;
    shape->watched = job.settings.timeout > 0;
    shape->may_offload =
        given->form == BLOCKING && !job.threads && communicator->offload != LEADERS_REFUSED;
    if (given->internal) {
        static const struct policy built_in;
        struct choice choice = select_algorithm(&built_in, shape);
        adopt(call, &choice);
    } else {
        choose_for_program(call, given);
    }
    if (call->error)
        return false;
    if (undriven && call->runner == RUN_SCHEDULE)
        return leave_to_host(call, REASON_NO_PROGRESS_HOOK);
    return call->runner != RUN_HOST;
}

static uint32_t call_to_compare(const struct call *call)
{
    enum collective collective = call->problem.shape.collective;
    unsigned operation = collective_reduces(collective) ? call->combiner.operation->operation : 0;
    return signature_call(collective, call->form, operation, call->problem.root);
}

void call_note_handed_over(const struct call *call)
{
    if (call->alone)
        return;
    struct context *context = call->communicator->context;
    struct header header = context_enter(context, call_to_compare(call), call->problem.shape.bytes,
                                         0, choice_code(call, true));
    if (call->form == BLOCKING && !call->error)
        status_enter_host(call->communicator->handle, &context->status, header.signature,
                          header.number);
}

/* A schedule cuts its messages by the element too, and only checks the first of them. */
static uint64_t sizes_to_compare(const struct call *call)
{
    const struct problem *problem = &call->problem;
    if (call->takes_shorter)
        return 0;
    uint64_t sizes = problem->shape.bytes;
    if (call->runner == RUN_SCHEDULE)
        sizes = digest_add(sizes, problem->shape.element);
    return compare_blocks(sizes,
                          problem->input_blocks ? problem->input_blocks : problem->output_blocks,
                          call->communicator->size);
}

void call_start(struct call *call)
{
    if (call->runner != RUN_LOCAL)
        call->header =
            context_enter(call->context, call_to_compare(call), call->problem.shape.bytes,
                          sizes_to_compare(call), choice_code(call, false));
    if (call->counted) {
        call->entered = record_clock();
        call->sequence = call->runner == RUN_LOCAL ? 0 : call->context->calls++;
    }
    call->running = call->may_block = false;
    if (call->held.stand_in)
        cursor_copy(call->shm.input, call->shm.output,
                    (size_t)call->communicator->size * call->problem.shape.bytes);
    if (call->short_bytes)
        cursor_copy(call->shm.input, call->short_input, call->short_bytes);
}

/* With one rank, every collective but these two copies a block. */
static void run_locally(const struct call *call)
{
    const struct problem *problem = &call->problem;
    enum collective collective = problem->shape.collective;
    struct loops loops = problem->neighbourhood ? problem_loops(problem) : (struct loops){0};
    for (int i = 0; i < loops.count; i++) {
        struct block from = edge_block(problem, OUTWARD, &loops.out[i]);
        cursor_copy(cursor_at(call->shm.output, edge_block(problem, INWARD, &loops.in[i]).offset),
                    cursor_at(call->shm.input, from.offset), from.bytes);
    }
    if (problem->neighbourhood || call->communicator->size > 1 || collective == BCAST ||
        collective == EXSCAN)
        return;
    struct block own = {0, problem->own_bytes};
    struct block from = problem->input_blocks ? problem->input_blocks[0] : own;
    struct block to = problem->output_blocks ? problem->output_blocks[0] : own;
    cursor_copy(cursor_at(call->shm.output, to.offset), cursor_at(call->shm.input, from.offset),
                smaller(from.bytes, to.bytes));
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
    struct binding binding = {.input = call->shm.input,
                              .output = call->shm.output,
                              .combiner = &call->combiner,
                              .header = call->header,
                              .takes_shorter = call->takes_shorter,
                              .routes = &call->context->routes,
                              .team = call->context->team,
                              .node = job.node,
                              .leaders = communicator->leaders};
    run_start(call->run, &binding);
}

static void start_running(struct call *call)
{
    call->running = true;
    call->run = NULL;
    if (call->runner != RUN_LOCAL)
        status_enter(call->context->status, call->header.signature, call->header.number);
    if (call->runner != RUN_LOCAL && call->context->team)
        call->context->team->label = (uint64_t)call->header.signature.digest << 32;
    if (call->runner != RUN_LOCAL && call->context->error) {
        call->error = call->context->error;
    } else if (call->runner == RUN_SHM) {
        call->shm.team = call->context->team;
        call->shm.problem = &call->problem;
        call->shm.reduction = &call->combiner.reduction;
        shm_begin(&call->shm);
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
    enum progress progress = call->run ? run_step(call->run, may_block) : shm_step(&call->shm);
    call->error = call->run ? run_error(call->run) : call->shm.team->error;
    if (LIKELY(!call->error))
        return progress;
    if (call->run)
        run_abandon(call->run);
    if (call->error == ERROR_MISMATCH)
        call->error =
            mismatch_refused(call->context, call->header.number,
                             call->run ? run_mismatch(call->run) : &call->shm.team->mismatch);
    return PROGRESS_DONE;
}

void call_watch(struct call *call)
{
    call->error = mismatch_watch(call->context, call->header.number, &call->problem, call->run);
    if (call->error && call->run)
        run_abandon(call->run);
}

size_t call_own_bytes(const struct call *call)
{
    const struct problem *problem = &call->problem;
    if (!collective_hides_sizes(problem->shape.collective))
        return problem->shape.bytes;
    if (collective_has_root(problem->shape.collective))
        return problem->own_bytes;
    const struct view *view =
        call->in_place || (call->send.spread == ABSENT) ? &call->receive : &call->send;
    return view->spread == LISTED_BLOCKS ? divide_up(view->bytes, (size_t)view->blocks)
                                         : view->bytes;
}

static void count(const struct call *call)
{
    struct record record = {
        .collective = call->problem.shape.collective,
        .form = call->form,
        .algorithm = call->algorithm,
        .reason = call->reason,
        .bytes = call_own_bytes(call),
        .kind = call->kind,
        .communicator = call->runner == RUN_LOCAL ? 0 : call->context->identity,
        .sequence = call->sequence,
        .ranks = call->communicator->size,
        .site = call->site,
        .entered = call->entered,
        .left = record_clock(),
    };
    record_call(&record);
}

void call_end(struct call *call)
{
    if (call->runner != RUN_LOCAL && call->runner != RUN_AT_ONCE)
        status_leave(call->context->status);
    if (call->runner == RUN_SCHEDULE && !call->error)
        atomic_store_explicit(&call->context->account->settled, call->header.number,
                              memory_order_release);
    if (call->runner == RUN_SCHEDULE && !call->error && call->form != PERSISTENT)
        context_trim_runs(call->context);
    if (call->holds_combiner && !call->error)
        call->error = call->combiner.error;
    if (call->counted)
        count(call);
}
