/* Keeps the context records, sends queries, and replies to those of other ranks. Queries and
 * replies are host messages on choir's private copy of the world. */
#include "diagnosis/query.h"

#include "communicator/context.h"
#include "diagnosis/timeout.h"
#include "host/detached.h"
#include "host/message.h"
#include "os/clock.h"
#include "progress/wait.h"

#include <stdlib.h>

enum {
    KEPT_RECORDS = 32, /* of contexts that have been destroyed */
    /* Thousands of ranks may be asking one rank, which must still get on with its own call. */
    MOST_REPLIES_AT_ONCE = 32
};

/* A reply that nobody has taken after this many seconds is dropped. */
static const double stale_seconds = 5;

struct query {
    uint64_t identity, number; /* of the context, and of the call in it */
    int rank;                  /* the context's rank that asks */
    struct failure_notice failure;
    bool is_timeout;
    int tag; /* of a message whose send the asker cannot complete, or 0 */
};

/* A query of this rank's and its reply, until the reply is taken. */
struct exchange {
    struct exchange *next;
    int peer;                /* the world rank that was asked */
    int outstanding;         /* how many of `requests` have yet to complete */
    MPI_Request requests[2]; /* the receive and the send */
    double replied;          /* when the last of them completed */
    struct query query;
    struct reply reply;
};

/* The receive for queries, which is always posted. Every turn of a wait loop tests it. That is
 * cheaper than a probe for MPI_ANY_SOURCE, for which Open MPI looks at every rank of the job.
 *
 * Only one thread at a time may test a request, so it has a lock of its own, which is tried and
 * never waited for. The lock below would not do: a thread may wait for that one from inside the
 * host, and would then block the test of a thread that held it. Before query_start() and after
 * query_stop() there is no receive, and this lock stays held. */
static struct {
    struct lock lock;
    MPI_Request request;
    bool is_full; /* a query has been received, and has not been replied to */
    MPI_Status status;
    struct query query;
} inbox = {.lock.held = true};

/* This lock guards the variables below, and the records. */
static struct lock lock;
static struct context_record *records, *kept[KEPT_RECORDS];
static size_t closed; /* how many records have gone into the ring `kept` */
static struct exchange *exchanges;
static struct checksums checksums; /* of the contexts that have been destroyed */
static bool retired;               /* query_retire() has been called */

/* Which of the two locks this thread holds. While it holds either, the host's callbacks must not
 * advance calls: a call that fails there waits for failure notices, and could not receive any. */
static _Thread_local struct {
    bool holds_lock, holds_inbox;
} this_thread;

/* Takes the lock unless this thread holds it already, and returns whether it did, for leave(). A
 * thread can come here twice, because the host may free a communicator, and so close a context,
 * from inside any of its calls. */
static bool enter(void)
{
    if (this_thread.holds_lock)
        return false;
    lock_take(&lock);
    return this_thread.holds_lock = true;
}

static void leave(bool entered)
{
    if (!entered)
        return;
    this_thread.holds_lock = false;
    lock_release(&lock);
}

bool query_is_active(void)
{
    return this_thread.holds_lock || this_thread.holds_inbox;
}

void query_open_context(struct context *context)
{
    struct context_record *record = context->record;
    record->identity = context->identity;
    record->rank = context->rank;
    record->size = context->size;
    record->successor = context->routes.peers[(context->rank + 1) % context->size];
    record->comm = host.comm_null;
    record->history = context->history;
    record->context = context;
    bool entered = enter();
    if ((record->next = records))
        records->previous = record;
    records = record;
    leave(entered);
}

void query_move_history(struct context *context, struct history *history)
{
    bool entered = enter();
    if (context->history->calls)
        history_move(history, context->history);
    else
        history->calls = 0;
    context->record->history = context->history = history;
    leave(entered);
}

/* Returns this rank's term of the checksum of calls. Rank 0 subtracts as many digests as the others
 * add, so over the ranks of a context the terms add up to 0 if the digests are equal. */
static uint64_t checksum_term(const struct context *context)
{
    return context->rank ? context->digest : context->digest * (1 - (uint64_t)context->size);
}

static void add_checksums(struct checksums *sum, const struct context *context)
{
    sum->calls += checksum_term(context);
    sum->messages += (uint64_t)context->routes.message_balance;
}

void query_close_context(struct context *context)
{
    struct context_record *record = context->record;
    bool entered = enter();
    add_checksums(&checksums, context);
    record->context = NULL;
    record->comm = host.comm_null;
    struct context_record *oldest = retired ? NULL : kept[closed % KEPT_RECORDS];
    if (!retired)
        kept[closed++ % KEPT_RECORDS] = record;
    if (oldest) {
        *(oldest->previous ? &oldest->previous->next : &records) = oldest->next;
        if (oldest->next)
            oldest->next->previous = oldest->previous;
        free(oldest);
    }
    leave(entered);
}

/* Sends a query and posts the receive for its reply. If memory runs out the query is not sent; a
 * rank that goes on waiting asks again later. */
static void send_query(int peer, struct query query)
{
    struct exchange *exchange = malloc(sizeof *exchange);
    if (!exchange)
        return;
    exchange->peer = peer;
    exchange->query = query;
    exchange->outstanding = 2;
    exchange->next = exchanges;
    exchanges = exchange;
    message_receive(&exchange->reply, sizeof exchange->reply, peer, TAG_REPLY,
                    &exchange->requests[0]);
    message_send(&exchange->query, sizeof query, peer, TAG_QUERY, false, &exchange->requests[1]);
}

/* Tests the exchange's requests. One that fails counts as complete. */
static bool has_reply(struct exchange *exchange)
{
    while (exchange->outstanding) {
        int done = false;
        if (!host.Test(&exchange->requests[exchange->outstanding - 1], &done, MPI_STATUS_IGNORE) &&
            !done)
            return false;
        exchange->outstanding--;
        exchange->replied = clock_seconds();
    }
    return true;
}

bool query_send(struct context_record *record, int rank, uint64_t number, int tag)
{
    bool entered = enter();
    int peer = record->context ? record->context->routes.peers[rank] : record->successor;
    struct exchange *open = exchanges;
    while (open && (open->peer != peer || has_reply(open)))
        open = open->next;
    if (!open)
        send_query(peer,
                   (struct query){record->identity, number, .rank = record->rank, .tag = tag});
    leave(entered);
    return !open;
}

bool query_any_pending(void)
{
    bool entered = enter();
    struct exchange *exchange = exchanges;
    while (exchange && has_reply(exchange))
        exchange = exchange->next;
    leave(entered);
    return exchange;
}

/* Adopts a failure notice if it is the first, or names a lower reporter, and then forwards it to
 * the ranks 1, 2, 4, ... places away in both directions. With so many paths it gets round ranks
 * that are not polling. */
static void adopt_failure_notice(struct context_record *record, struct failure_notice failure)
{
    if (!failure.error || (record->failure.error && record->failure.reporter <= failure.reporter))
        return;
    if (!record->failure.error)
        record->failure_time = clock_seconds();
    record->failure = failure;
    for (long distance = 1; !retired && record->context && distance < record->size; distance *= 2)
        for (long direction = -1; direction <= 1; direction += 2) {
            long rank = (record->rank + record->size + direction * distance) % record->size;
            send_query(record->context->routes.peers[rank],
                       (struct query){record->identity, .rank = record->rank, .failure = failure});
        }
}

bool query_take_reply(struct context_record *record, struct reply *reply)
{
    bool entered = enter();
    bool found = false;
    for (struct exchange **link = &exchanges; *link && !found;) {
        struct exchange *exchange = *link;
        bool replied = has_reply(exchange);
        found = replied && exchange->query.identity == record->identity;
        if (found)
            *reply = exchange->reply;
        if (found || (replied && clock_seconds() > exchange->replied + stale_seconds)) {
            *link = exchange->next;
            free(exchange);
        } else {
            link = &exchange->next;
        }
    }
    if (found)
        adopt_failure_notice(record, reply->failure);
    leave(entered);
    return found;
}

void query_send_timeout(const struct context_record *record, int peer, uint64_t number)
{
    bool entered = enter();
    send_query(peer, (struct query){record->identity, number, record->rank, .is_timeout = true});
    leave(entered);
}

void query_take_timeout_replies(void (*take)(void *state, int peer, const struct reply *reply),
                                void *state)
{
    bool entered = enter();
    for (struct exchange **link = &exchanges; *link;) {
        struct exchange *exchange = *link;
        if (exchange->query.is_timeout && has_reply(exchange)) {
            take(state, exchange->peer, &exchange->reply);
            *link = exchange->next;
            free(exchange);
        } else {
            link = &exchange->next;
        }
    }
    leave(entered);
}

static void fill_reply(struct context_record *record, int peer, const struct query *query,
                       struct reply *reply)
{
    adopt_failure_notice(record, query->failure);
    struct context *context = record->context;
    reply->rank = record->rank;
    reply->state = !context ? REPLY_FREED : retired ? REPLY_FINALIZING : REPLY_OPEN;
    reply->failure = record->failure;
    history_read(record->history, &reply->history);
    if (context && context->watched == query->number)
        reply->awaited = context->awaited;
    /* Acquire: the routes' `last_call` was written before these numbers were. */
    bool has_finished =
        atomic_load_explicit(&record->finished, memory_order_acquire) >= query->number;
    if (!has_finished &&
        atomic_load_explicit(&record->settled, memory_order_acquire) < query->number)
        return;
    int found;
    reply->left_message =
        has_finished && query->tag &&
        !host.Iprobe(peer, query->tag, message_world, &found, MPI_STATUS_IGNORE) && found;
    uint32_t last = context ? *routes_last_call(&context->routes, query->rank) : 0;
    reply->sends_nothing = context && (int32_t)(last - (uint32_t)query->number) < 0;
}

static void post_receive(void)
{
    inbox.is_full = false;
    inbox.request = host.request_null;
    message_receive(&inbox.query, sizeof inbox.query, MPI_ANY_SOURCE, TAG_QUERY, &inbox.request);
}

static bool has_query(void)
{
    if (inbox.is_full)
        return true;
    int done = false;
    int error = host.Test(&inbox.request, &done, &inbox.status);
    /* After a failure the request is null, and its status names no rank. */
    inbox.is_full = done && !error && inbox.status.MPI_SOURCE >= 0;
    return inbox.is_full;
}

/* Sends the reply to a query, without waiting for the send. Returns false if memory runs out; the
 * caller then keeps the query for the next time. */
static bool reply_to_query(int peer, const struct query *query)
{
    struct detached *message = detached_create(sizeof(struct reply));
    if (!message)
        return false;
    struct reply *reply = (struct reply *)(void *)message->data;
    reply->number = query->number;
    reply->awaited = NOBODY;
    if (query->is_timeout)
        timeout_note_peer(peer);
    struct context_record *record = records;
    while (record && record->identity != query->identity)
        record = record->next;
    if (record)
        fill_reply(record, peer, query, reply);
    message_send(reply, sizeof *reply, peer, TAG_REPLY, false, &message->request);
    detach(message);
    return true;
}

/* This is kept out of line, so that the idle path of query_poll() stays short. */
NEVER_INLINE void reply_to_queries(void)
{
    bool entered = enter();
    detached_collect();
    for (int replies = 0; replies < MOST_REPLIES_AT_ONCE && has_query(); replies++) {
        if (!reply_to_query(inbox.status.MPI_SOURCE, &inbox.query))
            break;
        post_receive();
    }
    leave(entered);
}

void query_start(void)
{
#ifndef CHOIR_SIMULATED /* simulated ranks never ask: see mismatch_watch() */
    inbox.lock.single_threaded = !job.threads;
    post_receive();
    lock_release(&inbox.lock);
#endif
}

void query_stop(void)
{
    if (!lock_try(&inbox.lock) || inbox.request == host.request_null)
        return;
    host.Cancel(&inbox.request);
    host.Wait(&inbox.request, MPI_STATUS_IGNORE);
}

void query_poll(void)
{
    if (query_is_active())
        return;
    if (!lock_try(&inbox.lock)) {
        /* Another thread is polling, or there is no receive to test. A probe that names its source
         * is cheap, and lets the host make progress all the same. */
        int found;
        host.Iprobe(job.rank, TAG_NEVER_SENT, message_world, &found, MPI_STATUS_IGNORE);
        return;
    }
    this_thread.holds_inbox = true;
    if (has_query())
        reply_to_queries();
    this_thread.holds_inbox = false;
    lock_release(&inbox.lock);
}

void query_announce_failure(struct context_record *record, int error)
{
    bool entered = enter();
    if (!record->failure.error)
        adopt_failure_notice(record, (struct failure_notice){error, record->rank});
    leave(entered);
}

struct failure_notice query_failure_notice(const struct context_record *record, double *age)
{
    bool entered = enter();
    struct failure_notice failure = record->failure;
    *age = clock_seconds() - record->failure_time;
    leave(entered);
    return failure;
}

struct checksums query_retire(void)
{
    retired = true;
    for (unsigned turns = 0; query_any_pending();)
        wait_idle(&turns);
    for (struct exchange *next; exchanges; exchanges = next) {
        next = exchanges->next;
        free(exchanges);
    }
    struct checksums sum = checksums;
    for (const struct context_record *record = records; record; record = record->next)
        if (record->context)
            add_checksums(&sum, record->context);
    return sum;
}

struct context_record *query_context_records(void)
{
    return records;
}
