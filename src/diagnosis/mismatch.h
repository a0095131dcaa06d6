/* Finds calls that do not match, and ends them with one message and an error on every rank.
 *
 * A post in shared memory carries its call's digest, and a message has it in its tag, so no rank
 * takes data from another call. Ranks that wait in vain compare their histories. A
 * rank that has not made the call yet is only late. After a mismatch the context is of no further
 * use. */
#ifndef CHOIR_DIAGNOSIS_MISMATCH_H
#define CHOIR_DIAGNOSIS_MISMATCH_H

#include "communicator/context.h"

/* These return the call's error. The first two take a fraction of a second. */

/* The team or the run has refused some data in the call of that number. */
int mismatch_refused(struct context *context, uint64_t number, const struct mismatch *mismatch);

/* This rank's own block is longer than the room that it gives it. */
int mismatch_own_block(struct context *context, const char *call, size_t sent, size_t room);

/* For a call that cannot move; it costs a look at a coarse clock until it has stood for a while.
 * `problem` may be NULL if all ranks know all sizes, and `run` is NULL on the team. */
int mismatch_watch(struct context *context, uint64_t number, const struct problem *problem,
                   struct run *run);

/* A call has failed on this rank, and the program has been told. It is then no news at the end of
 * the job that other ranks have made more calls. */
void mismatch_excuse(void);

/* Collective over the job, at its end. Answers the ranks that still wait, and finds calls that
 * differed without any rank waiting or receiving. The error has been to its handler. */
int mismatch_end_job(void);

#endif
