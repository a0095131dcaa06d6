/* Decides when a waiting rank checks for a mismatch and whom it asks, draws conclusions from the
 * replies, and makes the final check in MPI_Finalize. The times here are in seconds. */
#include "diagnosis/mismatch.h"

#include "diagnosis/diagnosis.h"
#include "diagnosis/timeout.h"
#include "host/message.h"
#include "host/simulator.h"
#include "os/clock.h"
#include "progress/wait.h"
#include "schedule/edges.h"

#include <limits.h>
#include <math.h>
#include <unistd.h>

/* A waiting rank checks what it can see for itself well before it sends its first query. */
static const double first_check = 0.1, between_checks = 0.25, first_query = 1;

/* The time between a rank's queries doubles up to this many seconds, so that a mistake that a late
 * rank makes is still named soon. In a large communicator it goes on doubling until the late rank
 * gets no more than a thousand queries a second. */
static const double most_between_queries = 3, seconds_per_asker = 1e-3;

/* How long ranks that find the same mismatch have to hear of each other. */
static const double grace_period = 0.15;

/* How long a rank whose data was refused has to say which call it made. */
static const double time_to_reply = 1.5;

static atomic_bool has_failed_call;

void mismatch_note_failed_call(void)
{
    has_failed_call = true;
}

static void poll_and_sleep(void)
{
    query_poll();
    usleep(1000);
}

/* Fails the context and returns the error. `diagnosis` is NULL if this rank has only heard of the
 * failure. Of the ranks that found it, the lowest prints the message after one grace period. All
 * wait for a second period, since a fatal error handler would end the job before the message is
 * out. */
static int fail(struct context *context, const struct diagnosis *diagnosis)
{
    struct context_record *record = context->record;
    mismatch_note_failed_call();
    query_poll();
    if (diagnosis)
        query_announce_failure(record, diagnosis->error);
    struct failure_notice failure;
    double age;
    while (failure = query_failure_notice(record, &age), age < grace_period)
        poll_and_sleep();
    if (diagnosis && failure.reporter == record->rank)
        notice("%s", diagnosis->line.text);
    while (failure = query_failure_notice(record, &age), age < 2 * grace_period)
        poll_and_sleep();
    context_fail(context, failure.error);
    return failure.error;
}

static const struct history *visible_history(const struct context *context, int rank)
{
    return &context->team->members[rank].channel->history;
}

/* Gets a rank's call history, from shared memory or by a query. Leaves `copy` as it is if the rank
 * does not reply in time, or if another rank has found the cause meanwhile. */
static void fetch_history(struct context *context, int rank, struct history_copy *copy)
{
    if (context_whole_team(context)) {
        history_read(visible_history(context, rank), copy);
        return;
    }
    struct reply reply;
    bool asked = false;
    for (double start = clock_seconds(), age; clock_seconds() < start + time_to_reply &&
                                              !query_failure_notice(context->record, &age).error;
         poll_and_sleep()) {
        asked = asked || query_send(context->record, rank, 0, 0);
        while (query_take_reply(context->record, &reply))
            if (reply.rank == rank && !reply.number && reply.state != REPLY_UNKNOWN) {
                *copy = reply.history;
                return;
            }
    }
}

int mismatch_refused(struct context *context, uint64_t number, const struct mismatch *mismatch)
{
    struct history_copy theirs = {0};
    struct diagnosis diagnosis;
    if (mismatch->sender != ANY_PEER)
        fetch_history(context, mismatch->sender, &theirs);
    if (!diagnose_difference(&diagnosis, context->record, mismatch->sender, &theirs))
        diagnose_refused_data(&diagnosis, context->record, number, context->rank, mismatch);
    return fail(context, &diagnosis);
}

int mismatch_own_block(struct context *context, const char *call, size_t sent, size_t room)
{
    struct diagnosis diagnosis;
    diagnose_own_block(&diagnosis, context->record, call, sent, room);
    return fail(context, &diagnosis);
}

static void mark_receiver(void *context, int rank)
{
    struct context *own = context;
    *routes_last_call(&own->routes, rank) = (uint32_t)own->watched;
}

/* In a call whose ranks do not know each other's sizes, marks all ranks that this one sends to. Its
 * replies can then tell any other rank that waits for it that nothing will come. Does nothing in
 * other calls, or while the run does not know all its receivers yet. */
static void publish_receivers(struct context *context, const struct problem *problem,
                              const struct run *run)
{
    if (run ? !run_each_receiver(run, mark_receiver, context)
            : !problem || !collective_hides_sizes(problem->shape.collective))
        return;
    for (int rank = 0; !run && rank < context->size; rank++)
        if (problem_has_block_for(problem, rank))
            mark_receiver(context, rank);
    atomic_store_explicit(&context->record->settled, context->watched, memory_order_release);
}

static int awaited_rank(const struct context *context, const struct run *run)
{
    return run                           ? run_awaited(run)
           : context_whole_team(context) ? team_awaited(context->team)
                                         : NOBODY;
}

static struct pending_send pending_send(const struct run *run)
{
    return run ? run_pending_send(run) : (struct pending_send){.receiver = NOBODY};
}

/* Returns true, with a diagnosis, if a reply shows that the calls differ or that the watched call
 * can never finish. */
static bool check_reply(struct diagnosis *diagnosis, const struct context *context,
                        const struct run *run, const struct reply *reply)
{
    const struct context_record *record = context->record;
    uint64_t number = context->watched;
    if (reply->state == REPLY_UNKNOWN)
        return false;
    if (diagnose_difference(diagnosis, record, reply->rank, &reply->history))
        return true;
    if (reply->state != REPLY_OPEN && reply->history.last < number)
        return diagnose_absent_sender(diagnosis, record, number, reply->rank,
                                      reply->state == REPLY_FREED ? "has freed the communicator"
                                                                  : "is in MPI_Finalize");
    if (reply->left_message && reply->number == number) {
        struct pending_send send = pending_send(run);
        if (send.receiver == reply->rank) {
            diagnose_refused_data(diagnosis, record, number, send.receiver,
                                  &(struct mismatch){context->rank, 0, send.bytes});
            return true;
        }
    }
    bool is_in_vain = reply->sends_nothing && (!run || run_awaited_may_be_missing(run)) &&
                      awaited_rank(context, run) == reply->rank;
    return reply->number == number &&
           (is_in_vain || (run && run_awaits_finished_rank(run, reply->rank))) &&
           diagnose_absent_sender(diagnosis, record, number, reply->rank, "sends it none");
}

/* Checks a context whose ranks are all on this node. Their histories are in shared memory, so they
 * need not reply and may be outside MPI. Returns true, with a diagnosis, if some rank's calls
 * differ, or if the awaited rank has finished the call without posting for this one. */
static bool check_team(struct diagnosis *diagnosis, const struct context *context,
                       const struct run *run)
{
    struct history_copy theirs;
    for (int rank = 0; rank < context->size; rank++) {
        history_read(visible_history(context, rank), &theirs);
        if (diagnose_difference(diagnosis, context->record, rank, &theirs))
            return true;
    }
    /* The awaited rank may post just before it finishes, so team_awaited() is asked again. */
    int awaited = run ? NOBODY : team_awaited(context->team);
    return awaited != NOBODY && team_has_finished(context->team, awaited) &&
           team_awaited(context->team) == awaited &&
           diagnose_absent_sender(diagnosis, context->record, context->watched, awaited,
                                  "sends it none");
}

/* Looks at all evidence that has come so far, and fails the context if it shows a mismatch. */
static int check_for_mismatch(struct context *context, const struct problem *problem,
                              struct run *run)
{
    struct context_record *record = context->record;
    struct diagnosis diagnosis;
    struct reply reply;
    double age;
    if (run && run_finds_stray_message(run))
        return mismatch_refused(context, context->watched, &run_outcome(run)->mismatch);
    publish_receivers(context, problem, run);
    query_poll();
    bool found = context_whole_team(context) && check_team(&diagnosis, context, run);
    while (!found && query_take_reply(record, &reply))
        found = check_reply(&diagnosis, context, run, &reply);
    if (found || query_failure_notice(record, &age).error)
        return fail(context, found ? &diagnosis : NULL);
    return MPI_SUCCESS;
}

/* Queries the receiver of our oldest pending send, the rank that we wait for, and the next rank.
 * That is enough: if all ranks wait in calls that differ, some rank differs from the next, and if
 * some do not wait, one of those is waited for. Returns false if no query could be sent yet. */
static bool ask_others(struct context *context, const struct run *run)
{
    int next = (context->rank + 1) % context->size;
    int awaited = awaited_rank(context, run);
    struct pending_send send = pending_send(run);
    bool asked = send.receiver != NOBODY &&
                 query_send(context->record, send.receiver, context->watched, send.tag);
    asked |= awaited != NOBODY && query_send(context->record, awaited, context->watched, 0);
    if (awaited != next && (!context_whole_team(context) || awaited == NOBODY))
        asked |= query_send(context->record, next, context->watched, 0);
    return asked;
}

static double next_query_time(const struct context *context, double now)
{
    double since_first = now - context->waiting_since - first_query;
    return now + fmin(since_first, fmax(most_between_queries, seconds_per_asker * context->size));
}

int mismatch_watch(struct context *context, uint64_t number, const struct problem *problem,
                   struct run *run)
{
    /* SimGrid reports a deadlock itself, and the clock below is not that of its simulated ranks. */
    if (SIMULATED)
        return MPI_SUCCESS;
    bool has_limit = job.settings.timeout > 0;
    double now = clock_coarse_seconds(), running = has_limit ? clock_running_seconds() : 0;
    if (atomic_load_explicit(&context->watched, memory_order_relaxed) != number) {
        atomic_store_explicit(&context->awaited, NOBODY, memory_order_relaxed);
        atomic_store_explicit(&context->watched, number, memory_order_relaxed);
        context->waiting_since = now;
        context->timeout_start = running;
        context->next_check = now + first_check;
        context->next_query = now + first_query;
        status_wait(context->status, now);
    }
    /* A nonblocking call may stand still while the program computes. So while the context has any
     * queued, the time limit is enforced not here but where the program waits. */
    bool blocks = !atomic_load_explicit(&context->queued, memory_order_relaxed);
    if (has_limit && now > context->waiting_since + job.settings.timeout / 2)
        context->awaited = awaited_rank(context, run);
    if (has_limit && blocks && timeout_has_passed(context->timeout_start))
        timeout_expire(context, number);
    if (now < context->next_check)
        return MPI_SUCCESS;
    context->next_check = now + between_checks;
    if (blocks)
        status_name(context->status, context->record->comm);
    int error = check_for_mismatch(context, problem, run);
    if (!error && now >= context->next_query && ask_others(context, run))
        context->next_query = next_query_time(context, now);
    return error;
}

/* An allreduce over the job, during which this rank goes on replying to queries. */
static void allreduce_polling(void *value, int count, MPI_Datatype type, MPI_Op op)
{
    MPI_Request request;
    int error = host.Iallreduce(MPI_IN_PLACE, value, count, type, op, message_world, &request);
    int done = false;
    for (unsigned turns = 0; !error && !done; wait_idle(&turns))
        error = host.Test(&request, &done, MPI_STATUS_IGNORE);
}

/* For the end of the job: compares a context's history with that of its next rank. Returns true,
 * with a diagnosis, if they differ and the context has not failed before. After a failed call
 * anywhere in the job, ranks may differ in their number of calls. */
static bool differs_from_next(struct diagnosis *diagnosis, struct context_record *record,
                              bool any_call_failed)
{
    struct reply reply;
    if (record->failure.error)
        return false;
    query_send(record, (record->rank + 1) % record->size, 0, 0);
    for (unsigned turns = 0; query_any_pending(); wait_idle(&turns))
        continue;
    return query_take_reply(record, &reply) && reply.state != REPLY_UNKNOWN &&
           !record->failure.error &&
           (diagnose_difference(diagnosis, record, reply.rank, &reply.history) ||
            (!any_call_failed &&
             diagnose_extra_call(diagnosis, record, reply.rank, &reply.history)));
}

int mismatch_end_job(void)
{
    if (SIMULATED)
        return MPI_SUCCESS;
    struct checksums checksums = query_retire();
    allreduce_polling(&checksums, 2, MPI_UINT64_T, MPI_SUM);
    if (!checksums.calls && !checksums.messages)
        return MPI_SUCCESS;
    int any_call_failed = has_failed_call;
    allreduce_polling(&any_call_failed, 1, MPI_INT, MPI_MAX);
    struct diagnosis diagnosis;
    struct context_record *record = query_context_records();
    while (record && !differs_from_next(&diagnosis, record, any_call_failed))
        record = record->next;
    int reporter = record ? job.rank : INT_MAX;
    allreduce_polling(&reporter, 1, MPI_INT, MPI_MIN);
    int error = MPI_SUCCESS;
    if (reporter == job.rank || (reporter == INT_MAX && !any_call_failed && job.rank == 0)) {
        if (!record)
            (checksums.calls ? diagnose_lost_calls : diagnose_unwanted_block)(&diagnosis);
        notice("%s", diagnosis.line.text);
        usleep((useconds_t)(grace_period * 1e6));
        error = host_raise(record && record->comm != host.comm_null ? record->comm : host.world,
                           diagnosis.error);
    }
    /* All ranks wait for the error handler here, because a launcher may hang over an abort while
     * other ranks are further into MPI_Finalize. */
    allreduce_polling(&error, 1, MPI_INT, MPI_MAX);
    return error;
}
