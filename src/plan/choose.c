/* Decides who runs an examined call. */
#include "call/bounce.h"
#include "communicator/channels.h"
#include "communicator/leaders.h"
#include "host/simulator.h"
#include "plan/cache.h"
#include "shm/path.h"

static const struct policy built_in;

static void adopt(struct plan *draft, const struct choice *choice)
{
    draft->algorithm = choice->algorithm;
    draft->runner = choice->algorithm->runner;
    draft->takes_shorter = collective_hides_sizes(choice->algorithm->collective) ||
                           (collective_pairs_ranks(choice->algorithm->collective) &&
                            (draft->runner == RUN_SHM || choice->algorithm->flags & TAKES_SHORTER));
    draft->problem.parameters = choice->parameters;
    draft->reason = choice->reason;
    if (choice->reason == REASON_EXACT_SUM && draft->problem.shape.element == 2)
        draft->reason = REASON_WIDE_SUM;
}

static bool is_plain(const struct view *view)
{
    return view->spread == ABSENT || (view->type && view->type->predefined && view->type->dense);
}

static bool has_one_count(const struct plan *draft)
{
    const struct view *send = &draft->send, *receive = &draft->receive;
    size_t block = send->spread == ABSENT ? receive->bytes : send->bytes;
    return block && (send->spread == ABSENT || receive->spread == ABSENT ||
                     (receive->bytes == block && receive->count == send->count));
}

static bool has_plain_lists(const struct plan *draft, const struct arguments *given)
{
    const struct view *send = &draft->send, *receive = &draft->receive;
    int rank = draft->problem.rank;
    if (!has_resizable_lists(given->collective) ||
        (send->spread != ABSENT && !given->send.buffer) ||
        (receive->spread != ABSENT && !given->receive.buffer))
        return false;
    if (draft->problem.neighbourhood)
        return !draft->problem.neighbourhood->has_loops;
    if (send->spread == ABSENT || receive->spread == ABSENT)
        return true;
    return given->send.buffer != given->receive.buffer &&
           buffer_distance(given) != alias_distance(given, rank, send->type->size) &&
           (given->collective != ALLGATHERV ||
            send->bytes == (size_t)side_count(given, &given->receive, rank) * receive->type->size);
}

/* The conditions of refit.h, for a call that has one rank or that the learner leaves to `shm` at
 * any size. */
static bool may_resize(const struct plan *draft, const struct arguments *given)
{
    enum collective collective = given->collective;
    return !job.has_gpus && !(job.tuned_on_one_node >> collective & 1) && is_plain(&draft->send) &&
           is_plain(&draft->receive) && (collective_reduces(collective) || !draft->in_place) &&
           (collective_has_lists(collective) ? has_plain_lists(draft, given)
                                             : has_one_count(draft));
}

static bool choose_local(struct plan *draft, const struct arguments *given)
{
    const struct shape *shape = &draft->problem.shape;
    bool alone = draft->alone;
    if (!alone &&
        (shape->bytes || shape->collective == BARRIER || collective_hides_sizes(shape->collective)))
        return false;
    draft->runner = RUN_LOCAL;
    draft->takes_shorter = true;
    draft->is_entered = false;
    draft->algorithm = NULL;
    draft->reason = draft->communicator->size == 1 ? REASON_ONE_RANK
                    : alone                        ? REASON_NO_NEIGHBOURS
                                                   : REASON_NO_BYTES;
    draft->is_elastic = draft->communicator->size == 1 && given->form == BLOCKING &&
                        !collective_has_lists(given->collective) &&
                        !collective_follows_edges(given->collective) && may_resize(draft, given);
    return true;
}

/* The ranks ask their leaders only once `offload` has been chosen, so that others never pay. */
static void choose_for_program(struct plan *draft, const struct arguments *given)
{
    struct communicator *communicator = draft->communicator;
    struct shape *shape = &draft->problem.shape;
    struct choice choice = select_by_policy(communicator_policy(communicator), shape);
    if (choice.algorithm && choice.algorithm->flags & NEEDS_OFFLOAD && !given->only_asks &&
        communicator->offload == LEADERS_UNASKED) {
        draft->error = leaders_agree(communicator, choice.reason != REASON_NETWORK_SUMS);
        shape->may_offload = communicator->offload == LEADERS_READY;
        choice = select_by_policy(communicator_policy(communicator), shape);
    }
    struct choice learnt = choice;
    bool is_learnt =
        choice.reason == REASON_TUNING && choice.rule->origin == LEARNT && job.settings.learn;
    if (is_learnt)
        choice = select_by_policy(&built_in, shape);
    if (!draft->error && (!choice.algorithm || choice.reason == REASON_ONE_NODE))
        draft->error = learner_choose(draft, given, is_learnt ? &learnt : NULL, &choice);
    if (!draft->error)
        adopt(draft, &choice);
    draft->is_elastic = draft->is_elastic && may_resize(draft, given);
}

static void leave_to_host(struct plan *draft, enum reason reason)
{
    draft->runner = RUN_HOST;
    draft->algorithm = NULL;
    draft->reason = reason;
}

static void choose_at_once(struct plan *draft, const struct arguments *given)
{
    draft->algorithm = algorithm_find(given->collective, "linear"); /* NULL for the allgather */
    draft->runner = RUN_AT_ONCE;
    draft->takes_shorter = true;
    draft->reason = REASON_NO_PROGRESS_HOOK;
    if (!given->internal && communicator_forces_host(draft->communicator, given->collective))
        leave_to_host(draft, REASON_FORCED);
}

static void choose_algorithm(struct plan *draft, const struct arguments *given)
{
    struct communicator *communicator = draft->communicator;
    struct context *context = draft->context;
    struct shape *shape = &draft->problem.shape;
    bool may_request_channel = given->form == BLOCKING && !given->internal && !given->only_asks;
    if (may_request_channel && channels_request_is_due(context) &&
        (draft->error = channels_request(communicator)))
        return;
    shape->shared = context->team;
    shape->swaps = collective_family(shape->collective) == FAMILY_ALLTOALL &&
                   given->send.buffer == MPI_IN_PLACE;
    shape->watched = job.settings.timeout > 0;
    /* The host could not reduce elements with gaps where they lie packed, in a bounce buffer. With
     * a program's own operation, other ranks' elements may have gaps. */
    shape->may_offload = given->form == BLOCKING && !job.threads &&
                         communicator->offload != LEADERS_REFUSED &&
                         !(job.has_gpus && collective_reduces(shape->collective) &&
                           !(draft->combiner.operation->predefined && draft->send.type->dense));
    if (given->internal) {
        struct choice choice = select_algorithm(&built_in, shape);
        adopt(draft, &choice);
    } else {
        choose_for_program(draft, given);
    }
    if (may_request_channel && channels_counts_calls(context))
        plan_expire(draft);
}

/* The helper can run no schedule, so one that was found faster for blocking calls gives way. */
static void choose_for_helper(struct plan *draft, const struct arguments *given,
                              bool lacks_progress)
{
    choose_algorithm(draft, given);
    if (draft->error || draft->runner != RUN_SCHEDULE ||
        (lacks_progress ? draft->reason == REASON_FORCED : draft->reason != REASON_WON_RACE))
        return;
    struct choice usual = select_algorithm(&built_in, &draft->problem.shape);
    adopt(draft, &usual);
}

void plan_choose(struct plan *draft, const struct arguments *given)
{
    struct communicator *communicator = draft->communicator;
    const struct shape *shape = &draft->problem.shape;
    draft->is_entered = !draft->alone;
    /* SimGrid has no neighbourhood collectives. Our persistent ones advance there in waits. */
    bool lacks_progress = given->form != BLOCKING && !job.driven && !(SIMULATED && shape->persists);
    bool is_helped =
        given->form != BLOCKING && !given->internal && !draft->alone &&
        communicator_has_helpers(communicator) && draft->context->team &&
        !(collective_reduces(given->collective) && !draft->combiner.operation->predefined);
    if (may_be_on_gpu(given) && !bounce_is_worthwhile(draft))
        leave_to_host(draft, REASON_GPU);
    else if (draft->alone && communicator->graph.state == GRAPH_SERVED &&
             communicator_forces_host(communicator, given->collective))
        leave_to_host(draft, REASON_FORCED); /* with the ranks that have neighbours */
    else if (choose_local(draft, given))
        return;
    else if (!draft->context->usable)
        leave_to_host(draft, REASON_OUT_OF_TAGS);
    else if (is_helped)
        choose_for_helper(draft, given, lacks_progress);
    else if (lacks_progress && (given->internal || collective_follows_edges(given->collective)))
        choose_at_once(draft, given);
    /* Only a persistent call has a team to itself, and so never queues behind another. */
    else if (lacks_progress &&
             !(given->form == PERSISTENT && shm_posts_at_once(shape, communicator->tree)))
        leave_to_host(draft, REASON_NO_PROGRESS_HOOK);
    else
        choose_algorithm(draft, given);
    if (draft->error || !lacks_progress || draft->runner != RUN_SCHEDULE)
        return;
    /* Ranks without neighbours would not go to the host with the others. */
    if (collective_follows_edges(given->collective))
        choose_at_once(draft, given);
    else
        leave_to_host(draft, REASON_NO_PROGRESS_HOOK);
}
