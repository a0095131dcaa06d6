#include "diagnosis/mismatch.h"

#include "diagnosis/finding.h"
#include "diagnosis/timeout.h"
#include "host/message.h"
#include "host/simulator.h"
#include "os/clock.h"
#include "progress/wait.h"
#include "schedule/edges.h"

#include <limits.h>
#include <math.h>
#include <unistd.h>

/* A rank looks at what it can see for itself well before it asks the others. */
static const double first_look = 0.1, between_looks = 0.25, first_question = 1;

/* The time between a rank's questions doubles up to this many seconds, so that a mistake that a
 * late rank makes is still named soon. In a large communicator it goes on doubling until the late
 * rank gets no more than a thousand questions a second. */
static const double most_between_questions = 3, seconds_per_asker = 1e-3;

/* Time for ranks that find the same mismatch to hear of each other. */
static const double grace = 0.15;

/* For a rank whose data was refused to say which call it made. */
static const double time_to_answer = 1.5;

static atomic_bool is_excused;

void mismatch_excuse(void)
{
    is_excused = true;
}

static void listen_a_moment(void)
{
    inquiry_listen();
    usleep(1000);
}

/* The lowest finder speaks. All wait until it has, since a fatal handler ends the whole job. */
static int fail(struct context *context, const struct finding *finding)
{
    struct account *account = context->account;
    mismatch_excuse();
    inquiry_listen();
    if (finding)
        inquiry_announce(account, finding->error);
    struct news news;
    double age;
    while (news = inquiry_news(account, &age), age < grace)
        listen_a_moment();
    if (finding && news.finder == account->rank)
        notice("%s", finding->line.text);
    while (news = inquiry_news(account, &age), age < 2 * grace)
        listen_a_moment();
    context_fail(context, news.error);
    return news.error;
}

static const struct history *visible_history(const struct context *context, int rank)
{
    return &context->team->members[rank].channel->history;
}

/* Leaves the copy as it is if the rank does not answer in time, or another has found the cause. */
static void fetch_history(struct context *context, int rank, struct history_copy *copy)
{
    if (context_whole_team(context)) {
        history_read(visible_history(context, rank), copy);
        return;
    }
    struct answer answer;
    bool asked = false;
    for (double start = clock_seconds(), age;
         clock_seconds() < start + time_to_answer && !inquiry_news(context->account, &age).error;
         listen_a_moment()) {
        asked = asked || inquiry_ask(context->account, rank, 0, 0);
        while (inquiry_take_answer(context->account, &answer))
            if (answer.rank == rank && !answer.number && answer.state != ANSWER_UNKNOWN) {
                *copy = answer.history;
                return;
            }
    }
}

int mismatch_refused(struct context *context, uint64_t number, const struct mismatch *mismatch)
{
    struct history_copy theirs = {0};
    struct finding finding;
    if (mismatch->sender != ANY_PEER)
        fetch_history(context, mismatch->sender, &theirs);
    if (!finding_compare(&finding, context->account, mismatch->sender, &theirs))
        finding_of_data(&finding, context->account, number, context->rank, mismatch);
    return fail(context, &finding);
}

int mismatch_own_block(struct context *context, const char *call, size_t sent, size_t room)
{
    struct finding finding;
    finding_of_own_block(&finding, context->account, call, sent, room);
    return fail(context, &finding);
}

static void mark_receiver(void *context, int rank)
{
    struct context *own = context;
    *routes_last_call(&own->routes, rank) = (uint32_t)own->watched;
}

/* Lets the ranks that wait for us learn that we will send them nothing. */
static void settle_sends(struct context *context, const struct problem *problem,
                         const struct run *run)
{
    if (run ? !run_each_receiver(run, mark_receiver, context)
            : !problem || !collective_hides_sizes(problem->shape.collective))
        return;
    for (int rank = 0; !run && rank < context->size; rank++)
        if (problem_has_block_for(problem, rank))
            mark_receiver(context, rank);
    atomic_store_explicit(&context->account->settled, context->watched, memory_order_release);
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

static bool judge(struct finding *finding, const struct context *context, const struct run *run,
                  const struct answer *answer)
{
    const struct account *account = context->account;
    uint64_t number = context->watched;
    if (answer->state == ANSWER_UNKNOWN)
        return false;
    if (finding_compare(finding, account, answer->rank, &answer->history))
        return true;
    if (answer->state != ANSWER_OPEN && answer->history.last < number)
        return finding_of_absence(finding, account, number, answer->rank,
                                  answer->state == ANSWER_FREED ? "has freed the communicator"
                                                                : "is in MPI_Finalize");
    if (answer->left_message && answer->number == number) {
        struct pending_send send = pending_send(run);
        if (send.receiver == answer->rank) {
            finding_of_data(finding, account, number, send.receiver,
                            &(struct mismatch){context->rank, 0, send.bytes});
            return true;
        }
    }
    bool is_in_vain = answer->sends_nothing && (!run || run_may_wait_in_vain(run)) &&
                      awaited_rank(context, run) == answer->rank;
    return answer->number == number &&
           (is_in_vain || (run && run_is_left_on_node(run, answer->rank))) &&
           finding_of_absence(finding, account, number, answer->rank, "sends it none");
}

/* In shared memory the others need not answer, so they may be anywhere. */
static bool look_at_team(struct finding *finding, const struct context *context,
                         const struct run *run)
{
    struct history_copy theirs;
    for (int rank = 0; rank < context->size; rank++) {
        history_read(visible_history(context, rank), &theirs);
        if (finding_compare(finding, context->account, rank, &theirs))
            return true;
    }
    int awaited = run ? NOBODY : team_awaited(context->team);
    return awaited != NOBODY && team_has_finished(context->team, awaited) &&
           team_awaited(context->team) == awaited &&
           finding_of_absence(finding, context->account, context->watched, awaited,
                              "sends it none");
}

static int look(struct context *context, const struct problem *problem, struct run *run)
{
    struct account *account = context->account;
    struct finding finding;
    struct answer answer;
    double age;
    if (run && run_finds_stray_message(run))
        return mismatch_refused(context, context->watched, &run_outcome(run)->mismatch);
    settle_sends(context, problem, run);
    inquiry_listen();
    bool found = context_whole_team(context) && look_at_team(&finding, context, run);
    while (!found && inquiry_take_answer(account, &answer))
        found = judge(&finding, context, run, &answer);
    if (found || inquiry_news(account, &age).error)
        return fail(context, found ? &finding : NULL);
    return MPI_SUCCESS;
}

/* If all ranks wait, one of them differs from the next. If some do not, one of those is waited for.
 * False if no question could be asked yet. */
static bool ask_others(struct context *context, const struct run *run)
{
    int next = (context->rank + 1) % context->size;
    int awaited = awaited_rank(context, run);
    struct pending_send send = pending_send(run);
    bool asked = send.receiver != NOBODY &&
                 inquiry_ask(context->account, send.receiver, context->watched, send.tag);
    asked |= awaited != NOBODY && inquiry_ask(context->account, awaited, context->watched, 0);
    if (awaited != next && (!context_whole_team(context) || awaited == NOBODY))
        asked |= inquiry_ask(context->account, next, context->watched, 0);
    return asked;
}

static double next_question(const struct context *context, double now)
{
    double since_first = now - context->waiting_since - first_question;
    return now + fmin(since_first, fmax(most_between_questions, seconds_per_asker * context->size));
}

int mismatch_watch(struct context *context, uint64_t number, const struct problem *problem,
                   struct run *run)
{
    if (SIMULATED)
        return MPI_SUCCESS; /* SimGrid reports a deadlock itself, and this clock is not its ranks'
                             */
    bool has_limit = job.settings.timeout > 0;
    double now = clock_coarse_seconds(), running = has_limit ? clock_running_seconds() : 0;
    if (atomic_load_explicit(&context->watched, memory_order_relaxed) != number) {
        atomic_store_explicit(&context->awaited, NOBODY, memory_order_relaxed);
        atomic_store_explicit(&context->watched, number, memory_order_relaxed);
        context->waiting_since = now;
        context->limited_since = running;
        context->next_look = now + first_look;
        context->next_question = now + first_question;
        status_wait(context->status, now);
    }
    /* Whether a nonblocking call is being waited for, only the wait knows. */
    bool blocks = !atomic_load_explicit(&context->queued, memory_order_relaxed);
    if (has_limit && now > context->waiting_since + job.settings.timeout / 2)
        context->awaited = awaited_rank(context, run);
    if (has_limit && blocks && timeout_has_passed(context->limited_since))
        timeout_expire(context, number);
    if (now < context->next_look)
        return MPI_SUCCESS;
    context->next_look = now + between_looks;
    if (blocks)
        status_name(context->status, context->account->comm);
    int error = look(context, problem, run);
    if (!error && now >= context->next_question && ask_others(context, run))
        context->next_question = next_question(context, now);
    return error;
}

/* An allreduce that keeps answering. */
static void reduce_listening(void *value, int count, MPI_Datatype type, MPI_Op op)
{
    MPI_Request request;
    int error = host.Iallreduce(MPI_IN_PLACE, value, count, type, op, message_world, &request);
    int done = false;
    for (unsigned turns = 0; !error && !done; wait_idle(&turns))
        error = host.Test(&request, &done, MPI_STATUS_IGNORE);
}

static bool differs_from_next(struct finding *finding, struct account *account, bool excused)
{
    struct answer answer;
    if (account->news.error)
        return false;
    inquiry_ask(account, (account->rank + 1) % account->size, 0, 0);
    for (unsigned turns = 0; inquiry_is_waiting(); wait_idle(&turns))
        continue;
    return inquiry_take_answer(account, &answer) && answer.state != ANSWER_UNKNOWN &&
           !account->news.error &&
           (finding_compare(finding, account, answer.rank, &answer.history) ||
            (!excused && finding_of_extra_call(finding, account, answer.rank, &answer.history)));
}

int mismatch_end_job(void)
{
    if (SIMULATED)
        return MPI_SUCCESS;
    struct balance balance = inquiry_retire();
    reduce_listening(&balance, 2, MPI_UINT64_T, MPI_SUM);
    if (!balance.calls && !balance.messages)
        return MPI_SUCCESS;
    int excused = is_excused;
    reduce_listening(&excused, 1, MPI_INT, MPI_MAX);
    struct finding finding;
    struct account *account = inquiry_accounts();
    while (account && !differs_from_next(&finding, account, excused))
        account = account->next;
    int speaker = account ? job.rank : INT_MAX;
    reduce_listening(&speaker, 1, MPI_INT, MPI_MIN);
    int error = MPI_SUCCESS;
    if (speaker == job.rank || (speaker == INT_MAX && !excused && job.rank == 0)) {
        if (!account)
            (balance.calls ? finding_of_lost_calls : finding_of_unwanted_block)(&finding);
        notice("%s", finding.line.text);
        usleep((useconds_t)(grace * 1e6));
        error = host_raise(account && account->comm != host.comm_null ? account->comm : host.world,
                           finding.error);
    }
    /* A launcher may hang over an abort while other ranks are further into MPI_Finalize. */
    reduce_listening(&error, 1, MPI_INT, MPI_MAX);
    return error;
}
