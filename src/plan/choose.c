/* Decides who runs an examined call: the host, this rank alone, the shared-memory path, a schedule
 * or preposted messages. select/ and the learner pick among the algorithms. This file adds what
 * only the running job can tell, such as whether the context has a team and whether anything would
 * drive a nonblocking call. All ranks of a call must come to the same choice. */
#include "call/bounce.h"
#include "communicator/channels.h"
#include "communicator/leaders.h"
#include "host/simulator.h"
#include "plan/cache.h"
#include "shm/path.h"

/* The empty policy, which forces nothing and has no tuning rules. */
static const struct policy built_in;

/* Copies a choice into the draft. */
static void adopt(struct plan *draft, const struct choice *choice)
{
    draft->algorithm = choice->algorithm;
    draft->runner = choice->algorithm->runner;
    draft->takes_shorter = collective_hides_sizes(choice->algorithm->collective) ||
                           (collective_pairs_ranks(choice->algorithm->collective) &&
                            (draft->runner == RUN_SHM || choice->algorithm->flags & TAKES_SHORTER));
    draft->problem.parameters = choice->parameters;
    draft->reason = choice->reason;
    /* A sum of 16-bit floats is chosen for like an exact one, but has a reason of its own. */
    if (choice->reason == REASON_EXACT_SUM && draft->problem.shape.element == 2)
        draft->reason = REASON_WIDE_SUM;
}

/* Whether the side is unused, or has a predefined datatype without gaps. */
static bool is_plain(const struct view *view)
{
    return view->spread == ABSENT || (view->type && view->type->predefined && view->type->dense);
}

/* Whether the blocks are not empty, and have the same count and size on all sides that this rank
 * uses. */
static bool has_one_count(const struct plan *draft)
{
    const struct view *send = &draft->send, *receive = &draft->receive;
    size_t block = send->spread == ABSENT ? receive->bytes : send->bytes;
    return block && (send->spread == ABSENT || receive->spread == ABSENT ||
                     (receive->bytes == block && receive->count == send->count));
}

/* Whether a call with lists has none of the special cases that resize_lists() leaves out: a null or
 * aliased buffer, an edge from this rank to itself, or an own block of an allgatherv that does not
 * fill its room. */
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

/* Whether the call meets the conditions of resize.h. The caller has checked that it has one rank,
 * or that the learner leaves it to `shm` at any size. */
static bool may_resize(const struct plan *draft, const struct arguments *given)
{
    enum collective collective = given->collective;
    return !job.has_gpus && !(job.tuned_on_one_node >> collective & 1) && is_plain(&draft->send) &&
           is_plain(&draft->receive) && (collective_reduces(collective) || !draft->in_place) &&
           (collective_has_lists(collective) ? has_plain_lists(draft, given)
                                             : has_one_count(draft));
}

/* Chooses RUN_LOCAL and returns true if the call needs no communication: no other rank takes part
 * with this one, or all ranks know that there are no bytes to move. */
static bool choose_local(struct plan *draft, const struct arguments *given)
{
    const struct shape *shape = &draft->problem.shape;
    bool alone = draft->alone;
    if (!alone &&
        (shape->bytes || shape->collective == BARRIER || collective_hides_sizes(shape->collective)))
        return false;
    draft->runner = RUN_LOCAL;
    draft->takes_shorter = true;
    draft->is_in_history = false;
    draft->algorithm = NULL;
    draft->reason = draft->communicator->size == 1 ? REASON_ONE_RANK
                    : alone                        ? REASON_NO_NEIGHBOURS
                                                   : REASON_NO_BYTES;
    draft->is_resizable = draft->communicator->size == 1 && given->form == BLOCKING &&
                          !collective_has_lists(given->collective) &&
                          !collective_follows_edges(given->collective) && may_resize(draft, given);
    return true;
}

/* Chooses the algorithm for a call that the program has made. A forced algorithm or a tuning rule
 * comes first. The learner decides the rest, and may race the candidates. */
static void choose_for_program(struct plan *draft, const struct arguments *given)
{
    struct communicator *communicator = draft->communicator;
    struct shape *shape = &draft->problem.shape;
    struct choice choice = select_by_policy(communicator_policy(communicator), shape);
    /* The ranks set up a communicator of node leaders only once `offload` has been chosen, so that
     * other communicators never pay for one. That may fail, so they then choose again. */
    if (choice.algorithm && choice.algorithm->flags & NEEDS_OFFLOAD && !given->is_dry_run &&
        communicator->offload == LEADERS_UNASKED) {
        draft->error = leaders_agree(communicator, choice.reason != REASON_NETWORK_SUMS);
        shape->may_offload = communicator->offload == LEADERS_READY;
        choice = select_by_policy(communicator_policy(communicator), shape);
    }
    /* While learning is on, a rule that an earlier job has learnt is only where the learner
     * starts. */
    struct choice learnt = choice;
    bool is_learnt =
        choice.reason == REASON_TUNING && choice.rule->origin == LEARNT && job.settings.learn;
    if (is_learnt)
        choice = select_by_policy(&built_in, shape);
    if (!draft->error && (!choice.algorithm || choice.reason == REASON_ONE_NODE))
        draft->error = learner_choose(draft, given, is_learnt ? &learnt : NULL, &choice);
    if (!draft->error)
        adopt(draft, &choice);
    draft->is_resizable = draft->is_resizable && may_resize(draft, given);
}

static void leave_to_host(struct plan *draft, enum reason reason)
{
    draft->runner = RUN_HOST;
    draft->algorithm = NULL;
    draft->reason = reason;
}

/* Chooses preposted messages (call/preposted.h), unless the user has forced the host. */
static void choose_preposted(struct plan *draft, const struct arguments *given)
{
    draft->algorithm = algorithm_find(given->collective, "linear"); /* NULL for the allgather */
    draft->runner = RUN_PREPOSTED;
    draft->takes_shorter = true;
    draft->reason = REASON_NO_PROGRESS_HOOK;
    if (!given->internal && communicator_forces_host(draft->communicator, given->collective))
        leave_to_host(draft, REASON_FORCED);
}

/* Completes the shape with what the context can offer, and chooses from the table of algorithms.
 * First, a context without a shared-memory channel asks for one if that is due. */
static void choose_algorithm(struct plan *draft, const struct arguments *given)
{
    struct communicator *communicator = draft->communicator;
    struct context *context = draft->context;
    struct shape *shape = &draft->problem.shape;
    bool may_request_channel = given->form == BLOCKING && !given->internal && !given->is_dry_run;
    if (may_request_channel && channels_request_is_due(context) &&
        (draft->error = channels_request(communicator)))
        return;
    shape->shared = context->team;
    shape->swaps = collective_family(shape->collective) == FAMILY_ALLTOALL &&
                   given->send.buffer == MPI_IN_PLACE;
    shape->has_time_limit = job.settings.timeout > 0;
    /* In a job with GPUs, `offload` takes a reduction only on a predefined operation and a type
     * without gaps. The host could not reduce elements with gaps while they lie packed in a bounce
     * buffer, and with a user-defined operation the elements of other ranks may have gaps. */
    shape->may_offload = given->form == BLOCKING && !job.threads &&
                         communicator->offload != LEADERS_REFUSED &&
                         !(job.has_gpus && collective_reduces(shape->collective) &&
                           !(draft->reducer.operation->predefined && draft->send.type->dense));
    if (given->internal) {
        struct choice choice = select_algorithm(&built_in, shape);
        adopt(draft, &choice);
    } else {
        choose_for_program(draft, given);
    }
    /* channels_request_is_due() counts the calls until the next channel request, so none of them
     * may run straight from the cache. */
    if (may_request_channel && channels_counts_calls(context))
        plan_expire(draft);
}

/* Chooses for a nonblocking or persistent call that the helper thread could drive. The helper
 * cannot run a schedule, so one that has won a race of blocking calls gives way to the built-in
 * choice. If nothing else would drive the call, so does every schedule that is not forced. */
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
    draft->is_in_history = !draft->alone;
    /* Without a progress hook or thread, nothing advances a call after it has returned. In SimGrid,
     * which has no neighbourhood collectives, choir's persistent ones advance in the waits for
     * them. */
    bool lacks_progress =
        given->form != BLOCKING && !job.has_progress_driver && !(SIMULATED && shape->persists);
    bool is_helped =
        given->form != BLOCKING && !given->internal && !draft->alone &&
        communicator_has_helpers(communicator) && draft->context->team &&
        !(collective_reduces(given->collective) && !draft->reducer.operation->predefined);
    if (may_be_on_gpu(given) && !bounce_is_worthwhile(draft))
        leave_to_host(draft, REASON_GPU);
    else if (draft->alone && communicator->graph.state == GRAPH_SERVED &&
             communicator_forces_host(communicator, given->collective))
        /* The ranks that have neighbours go to the host, which may wait for this one too. */
        leave_to_host(draft, REASON_FORCED);
    else if (choose_local(draft, given))
        return;
    else if (!draft->context->usable)
        leave_to_host(draft, REASON_OUT_OF_TAGS);
    else if (is_helped)
        choose_for_helper(draft, given, lacks_progress);
    else if (lacks_progress && (given->internal || collective_follows_edges(given->collective)))
        choose_preposted(draft, given);
    /* A call needs no progress if its first step posts all that the others need. That holds only
     * for a persistent call, which has a team to itself and so never queues behind another. */
    else if (lacks_progress &&
             !(given->form == PERSISTENT && shm_posts_at_once(shape, communicator->tree)))
        leave_to_host(draft, REASON_NO_PROGRESS_HOOK);
    else
        choose_algorithm(draft, given);
    if (draft->error || !lacks_progress || draft->runner != RUN_SCHEDULE)
        return;
    /* Nothing would drive the chosen schedule. A neighbourhood collective cannot go to the host
     * instead, since the ranks without neighbours would not go there with the others. */
    if (collective_follows_edges(given->collective))
        choose_preposted(draft, given);
    else
        leave_to_host(draft, REASON_NO_PROGRESS_HOOK);
}
