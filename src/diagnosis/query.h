/* Queries and replies between ranks. A rank that has waited long in a call, or has found that calls
 * differ, asks other ranks of the context for their call history and state. Queries also spread the
 * notice that a context has failed. A rank that runs into CHOIR_TIMEOUT sends a timeout query,
 * which asks the same, to every rank of the job.
 *
 * A rank replies whenever it waits inside choir, inside any MPI call if the host is Open MPI, and
 * at the end of the job. It never waits for the asker to receive the reply. Every query gets
 * exactly one reply, so no message is left over at the end. */
#ifndef CHOIR_DIAGNOSIS_QUERY_H
#define CHOIR_DIAGNOSIS_QUERY_H

#include "collective/signature.h"
#include "host/host.h"

struct context;

/* Says that a context has failed with `error`, which is 0 if it has not. `reporter` is the lowest
 * of the context's ranks that is known to have found the cause. That rank prints the message. */
struct failure_notice {
    int error, reporter;
};

/* The call history and state of one context, from which this rank replies to queries. It is kept
 * for a while after the context has been destroyed. */
struct context_record {
    struct context_record *previous, *next;
    uint64_t identity; /* the context's, the same on all its ranks */
    int rank, size;
    int successor; /* the world rank of the context's next rank */
    MPI_Comm comm; /* MPI_COMM_NULL while it has none */
    /* Points to `own`, unless the history is in the team's shared memory, where the other ranks of
     * the node can read it. */
    const struct history *history;
    struct context *context; /* NULL once it has been destroyed */
    /* In a call such as alltoallv only the sender knows for sure whether it sends a block, so a
     * rank may wait for one that never comes. `finished` is the number of the last such call whose
     * schedule this rank has finished. `settled` is that of the last in which it has waited long,
     * and has marked all its receivers in advance. For calls up to either, `last_call` in the
     * context's routes (engine/routes.h) tells which ranks this one sends nothing to. */
    _Atomic uint64_t finished, settled;
    struct failure_notice failure;
    double failure_time; /* when the first failure notice came */
    struct history own;
};

/* What a rank replies to a query. It travels as bytes. */
struct reply {
    int rank;        /* the context's rank that replies */
    uint64_t number; /* the call that was asked about */
    enum {
        REPLY_UNKNOWN,   /* it has no record of the context */
        REPLY_OPEN,      /* the context is in use */
        REPLY_FREED,     /* it has destroyed the context */
        REPLY_FINALIZING /* it is in MPI_Finalize, and will make no more calls */
    } state;
    bool sends_nothing; /* it sends the asker nothing in that call */
    bool left_message;  /* it has finished that call without receiving the asker's message */
    int awaited;        /* whom it waits for in that call, once a time limit is near; or NOBODY */
    struct failure_notice failure;
    struct history_copy history;
};

/* Posts the receive for queries, which stays posted from then on. Start-up calls this once
 * `job.threads` is settled. */
void query_start(void);

/* Cancels that receive, if there is one. For the end of the job, when no other thread is left and
 * no rank will ask any more. */
void query_stop(void);

/* Fills in the context's record and registers it, so that queries about the context find it. */
void query_open_context(struct context *context);

/* Moves the context's call history to `history`, and keeps it there from then on. */
void query_move_history(struct context *context, struct history *history);

/* Takes ownership of the record of an open context that is about to be destroyed. */
void query_close_context(struct context *context);

/* Asks the context's `rank` about the call `number` and, unless `tag` is 0, whether our message
 * with that tag is still unreceived. A `number` of 0 asks only for the history and state. Once the
 * context is destroyed, only the next rank can be asked. Returns false, without asking, while that
 * rank has not replied to an earlier query. */
bool query_send(struct context_record *record, int rank, uint64_t number, int tag);

/* Returns whether any query of this rank's still awaits its reply. */
bool query_any_pending(void);

/* Takes one reply about this context, and notes any failure notice in it. Returns false if none has
 * come. */
bool query_take_reply(struct context_record *record, struct reply *reply);

/* Sends a timeout query about a call to the world rank `peer`, even if that has not replied to an
 * earlier query. This also tells it that this rank has run into CHOIR_TIMEOUT. A rank outside the
 * context replies REPLY_UNKNOWN. */
void query_send_timeout(const struct context_record *record, int peer, uint64_t number);

/* Passes each reply to a timeout query that has come to `take`, with the world rank that sent
 * it. */
void query_take_timeout_replies(void (*take)(void *state, int peer, const struct reply *reply),
                                void *state);

/* Replies to a bounded number of queries, and lets the host make progress on the program's own
 * messages. With no query to reply to it costs one MPI_Test, and waits for no other thread. */
void query_poll(void);

/* Returns whether this thread is inside one of this module's functions. If so, a callback from the
 * host must not advance any call. */
bool query_is_active(void);

/* Marks the context as failed, with this rank as the reporter, and tells its other ranks. Does
 * nothing if a failure notice has come already. */
void query_announce_failure(struct context_record *record, int error);

/* Returns the context's failure notice, and sets `age` to the seconds since the first one came. */
struct failure_notice query_failure_notice(const struct context_record *record, double *age);

/* Checksums for the end of the job. Summed over all ranks, `calls` is 0 if the calls matched on
 * every context, and `messages` is 0 if every message that was sent has been received. */
struct checksums {
    uint64_t calls, messages;
};

/* Declares that this rank will make no more calls, waits for the replies to its own queries, and
 * returns its checksums. For the end of the job, when no other thread is left. */
struct checksums query_retire(void);

/* Returns the list, linked by `next`, of the records of the open contexts and of the last few that
 * were destroyed. It takes no lock, so it too is for the end of the job. */
struct context_record *query_context_records(void);

#endif
