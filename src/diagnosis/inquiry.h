/* Questions and answers between the ranks of a context, once one of them has waited long or found
 * that their calls differ. CHOIR_TIMEOUT's roll call puts the same question to every rank of the
 * job. A rank answers whenever it waits inside choir, inside any call of Open
 * MPI's, and at the end of the job. It never waits for the asker to take the answer. Every question
 * is answered once, so none is left at the end. */
#ifndef CHOIR_DIAGNOSIS_INQUIRY_H
#define CHOIR_DIAGNOSIS_INQUIRY_H

#include "collective/signature.h"
#include "host/host.h"

struct context;

/* That a context has failed, and which of its ranks is to say why. */
struct news {
    int error, finder;
};

/* What a rank can tell of one context. It outlasts the context for a while. */
struct account {
    struct account *previous, *next;
    uint64_t identity;
    int rank, size;
    int successor; /* the next rank's place in the world */
    MPI_Comm comm;
    const struct history *history; /* `own`, unless the team has one that the others can see */
    struct context *context;       /* NULL once it is gone */
    /* The last call of unknown sizes that it has finished, and one that it has waited long in. For
     * both, the routes' `last_call` tells whom it sends anything. */
    _Atomic uint64_t finished, settled;
    struct news news;
    double heard; /* when the first news came */
    struct history own;
};

struct answer {
    int rank;        /* who gave it */
    uint64_t number; /* the call that was asked about */
    enum {
        ANSWER_UNKNOWN,
        ANSWER_OPEN,
        ANSWER_FREED,
        ANSWER_FINALIZING
    } state;
    bool sends_nothing; /* to the asker, in that call */
    bool left_message;  /* it has finished that call without taking the asker's message */
    int awaited;        /* whom it waits for in that call, once a time limit is near; or NOBODY */
    struct news news;
    struct history_copy history;
};

/* Posts the standing receive for questions. For start-up, once `job.threads` is settled. */
void inquiry_start(void);

/* Cancels that receive, if there is one. For the end of the job, when no other thread is left and
 * no rank will ask any more. */
void inquiry_stop(void);

/* From here on questions about the context get its account. */
void inquiry_open(struct context *context);

/* Keeps the context's history in another place from now on. */
void inquiry_move_history(struct context *context, struct history *history);

/* Takes over the account of an open context that is about to go. */
void inquiry_close(struct context *context);

/* Asks a rank about a call and, unless `tag` is 0, about our message with that tag. False, without
 * asking, while it owes an answer to an earlier question. */
bool inquiry_ask(struct account *account, int rank, uint64_t number, int tag);

/* Whether any question is still unanswered. */
bool inquiry_is_waiting(void);

/* False if no answer about this context has come. */
bool inquiry_take_answer(struct account *account, struct answer *answer);

/* Asks any rank of the world about a call, even one that still owes an answer, and tells it that
 * this rank has run into CHOIR_TIMEOUT. A rank outside the context answers ANSWER_UNKNOWN. */
void inquiry_call_roll(const struct account *account, int peer, uint64_t number);

/* Hands each answer to that question that has come to `take`, with the world rank that gave it. */
void inquiry_take_roll_answers(void (*take)(void *state, int peer, const struct answer *answer),
                               void *state);

/* Answers a bounded number of questions. It also lets the host move the program's own messages.
 * With no question to answer it costs one MPI_Test, and waits for no other thread. */
void inquiry_listen(void);

/* Whether this thread is in the middle of that, so that the host's callbacks must stay out. */
bool inquiry_is_talking(void);

/* Notes news and passes it on. A rank that has heard any already is no finder. */
void inquiry_announce(struct account *account, int error);

/* The news so far, and how many seconds ago the first came. */
struct news inquiry_news(const struct account *account, double *age);

/* The sum of each over the job is 0 if all calls matched, and if all messages were received. */
struct balance {
    uint64_t calls, messages;
};

/* For the end of the job, when no other thread is left. This rank will make no more calls. Returns
 * once its own questions are answered. */
struct balance inquiry_retire(void);

/* The accounts of the open contexts and of the last few others, by `next`. For the end too. */
struct account *inquiry_accounts(void);

#endif
