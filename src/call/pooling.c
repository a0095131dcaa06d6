#include "call/pooling.h"

#include "call/call.h"
#include "call/mismatch.h"
#include "host/detached.h"
#include "host/message.h"

#include <string.h>

enum {
    CALLS_PER_ROUND = 2
};

/* The level of the tree on which its roots exchange their sums. */
static int top_level(const struct context *context)
{
    int level = 0;
    for (long reach = POOLING_RADIX; reach < context->size; reach *= POOLING_RADIX)
        level++;
    return level;
}

static int post_receive(struct pooling *pooling, const struct context *context, int rank)
{
    struct detached *message = detached_create(sizeof(struct race_times));
    if (!message)
        return MPI_ERR_NO_MEM;
    pooling->receives[pooling->receive_count++] = message;
    return message_receive(message->data, sizeof(struct race_times), context->routes.peers[rank],
                           routes_tag(&context->routes, context->rank) + TAG_OFFSET_POOLING,
                           &message->request);
}

static int post_round(struct pooling *pooling, const struct context *context, int round,
                      const struct race_times *times)
{
    int top = top_level(context), error = MPI_SUCCESS;
    long stride = 1;
    for (int level = top - abs(round - top); level > 0; level--)
        stride *= POOLING_RADIX;
    long own = context->rank, span = stride * POOLING_RADIX, parent = own - own % span;
    detached_collect();
    for (long rank = parent; own % stride == 0 && rank < parent + span && rank < context->size;
         rank += stride) {
        bool sends = round == top || (round < top ? rank : own) == parent;
        bool receives = round == top || (round < top ? own : rank) == parent;
        if (rank != own && receives && !error)
            error = post_receive(pooling, context, (int)rank);
        if (rank != own && sends && !error)
            error = detached_send(times, sizeof *times, context->routes.peers[rank],
                                  routes_tag(&context->routes, (int)rank) + TAG_OFFSET_POOLING);
    }
    return error;
}

/* Calls that are queued watch for themselves. Otherwise this counts as a new wait in the last call.
 */
static int await(struct context *context, MPI_Request *request)
{
#ifdef CHOIR_SIMULATED
    return host.Wait(request, MPI_STATUS_IGNORE);
#endif
    int error = MPI_SUCCESS, done = false;
    bool watches = false;
    double since = 0;
    for (unsigned turns = 0; !error;) {
        if ((error = host.Test(request, &done, MPI_STATUS_IGNORE)) || done)
            break;
        if (!progress_idle(&turns))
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

static int finish_round(struct pooling *pooling, struct context *context, int round,
                        struct race_times *times)
{
    for (; pooling->receive_count; pooling->receive_count--) {
        struct detached *message = pooling->receives[pooling->receive_count - 1];
        int error = await(context, &message->request);
        if (error)
            return error;
        if (round > top_level(context))
            memcpy(times, message->data, sizeof *times);
        else
            race_times_add(times, (const struct race_times *)(void *)message->data);
        free(message);
    }
    return MPI_SUCCESS;
}

int pooling_advance(struct pooling *pooling, struct context *context, struct race_times *times)
{
    int call = pooling->calls++, round = call / CALLS_PER_ROUND;
    if (call % CALLS_PER_ROUND)
        return MPI_SUCCESS;
    int error = round ? finish_round(pooling, context, round - 1, times) : MPI_SUCCESS;
    if (!error && round <= 2 * top_level(context))
        return post_round(pooling, context, round, times);
    pooling_abandon(pooling);
    return error;
}

void pooling_abandon(struct pooling *pooling)
{
    while (pooling->receive_count)
        detach(pooling->receives[--pooling->receive_count]);
    pooling->calls = 0;
}
