/* Reduces a race's times by point-to-point messages through the host, one round for every two of
 * the program's calls. With `top` as the tree's top level, the rounds before round `top` go up the
 * tree, round `top` is the exchange at the top, and as many rounds follow to go down. */
#include "learning/time_reduction.h"

#include "diagnosis/mismatch.h"
#include "host/detached.h"
#include "host/message.h"
#include "host/simulator.h"
#include "progress/queue.h"

#include <string.h>

enum {
    CALLS_PER_ROUND = 2
};

/* Returns the level of the tree at which the remaining ranks exchange their sums, all to all. It is
 * 0 for up to TIME_REDUCTION_RADIX ranks. */
static int top_level(const struct context *context)
{
    int level = 0;
    for (long reach = TIME_REDUCTION_RADIX; reach < context->size; reach *= TIME_REDUCTION_RADIX)
        level++;
    return level;
}

/* Posts a send of `times` to `rank` or, if `times` is NULL, a receive from it. */
static int post(struct time_reduction_messages *messages, const struct context *context, int rank,
                const struct race_times *times)
{
    struct detached *message = detached_create(sizeof *times);
    if (!message)
        return MPI_ERR_NO_MEM;
    messages->of[messages->count++] = message;
    int peer = context->routes.peers[rank];
    int tag =
        routes_tag(&context->routes, times ? rank : context->rank) + TAG_OFFSET_TIME_REDUCTION;
    if (!times)
        return message_receive(message->data, sizeof *times, peer, tag, &message->request);
    memcpy(message->data, times, sizeof *times);
    return message_send(message->data, sizeof *times, peer, tag, false, &message->request);
}

/* Posts this rank's messages for one round. Every `stride`th rank takes part, in groups of up to
 * TIME_REDUCTION_RADIX whose first rank is the parent. */
static int post_round(struct time_reduction *reduction, const struct context *context, int round,
                      const struct race_times *times)
{
    int top = top_level(context), error = MPI_SUCCESS;
    long stride = 1;
    for (int level = top - abs(round - top); level > 0; level--)
        stride *= TIME_REDUCTION_RADIX;
    long own = context->rank, span = stride * TIME_REDUCTION_RADIX, parent = own - own % span;
    for (long rank = parent; own % stride == 0 && rank < parent + span && rank < context->size;
         rank += stride) {
        bool sends = round == top || (round < top ? rank : own) == parent;
        bool receives = round == top || (round < top ? own : rank) == parent;
        if (rank != own && receives && !error)
            error = post(&reduction->receives, context, (int)rank, NULL);
        if (rank != own && sends && !error)
            error = post(&reduction->sends, context, (int)rank, times);
    }
    return error;
}

/* Waits for one message, and watches for a mismatch if that takes long. If the context has queued
 * calls, the watching is left to them. Otherwise this counts as a new wait in the context's last
 * call. */
static int await(struct context *context, MPI_Request *request)
{
    if (SIMULATED)
        return host.Wait(request, MPI_STATUS_IGNORE);
    int error = MPI_SUCCESS, done = false;
    bool watches = false;
    double since = 0;
    for (unsigned turns = 0; !error;) {
        if ((error = host.Test(request, &done, MPI_STATUS_IGNORE)) || done)
            break;
        if (!wait_turn(&turns, true, (struct awaited){0}))
            continue;
        if (atomic_load_explicit(&context->queued, memory_order_acquire)) {
            queue_watch((struct awaited){.context = context}, &since);
            continue;
        }
        if (!watches)
            atomic_store_explicit(&context->watched, 0, memory_order_relaxed);
        watches = true;
        error = context->error ? context->error
                               : mismatch_watch(context, context->history->calls, NULL, NULL);
    }
    if (watches)
        status_leave(context->status);
    return error;
}

static int await_all(struct context *context, const struct time_reduction_messages *messages)
{
    int error = MPI_SUCCESS;
    for (int i = 0; i < messages->count && !error; i++)
        error = await(context, &messages->of[i]->request);
    return error;
}

static void detach_all(struct time_reduction_messages *messages)
{
    while (messages->count)
        detach(messages->of[--messages->count]);
}

/* Completes the messages of a round. On the way up and at the top, what was received is added to
 * `times`; on the way down it is the final result, and replaces them. */
static int finish_round(struct time_reduction *reduction, struct context *context, int round,
                        struct race_times *times)
{
    int error = await_all(context, &reduction->receives);
    for (int i = 0; i < reduction->receives.count && !error; i++) {
        const struct race_times *theirs = (const void *)reduction->receives.of[i]->data;
        if (round > top_level(context))
            *times = *theirs;
        else
            race_times_add(times, theirs);
    }
    error = error ? error : await_all(context, &reduction->sends);
    detach_all(&reduction->receives);
    detach_all(&reduction->sends);
    detached_collect();
    return error;
}

int time_reduction_advance(struct time_reduction *reduction, struct context *context,
                           struct race_times *times)
{
    int call = reduction->calls++, round = call / CALLS_PER_ROUND;
    if (call % CALLS_PER_ROUND)
        return MPI_SUCCESS;
    int error = round ? finish_round(reduction, context, round - 1, times) : MPI_SUCCESS;
    if (!error && round <= 2 * top_level(context))
        return post_round(reduction, context, round, times);
    time_reduction_abandon(reduction);
    return error;
}

void time_reduction_abandon(struct time_reduction *reduction)
{
    detach_all(&reduction->receives);
    detach_all(&reduction->sends);
    reduction->calls = 0;
}
