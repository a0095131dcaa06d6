/* Finds collective calls that do not match across ranks, and ends them with one printed message and
 * an error on every rank.
 *
 * A post in shared memory carries its call's digest, and a host message has the digest in its tag,
 * so no rank takes data from another call. A rank that has waited long compares its call history
 * with other ranks'. A rank that has not made the call yet is only late, which is no error. After a
 * mismatch the context (communicator/context.h) is of no further use.
 *
 * The functions that return an int return the error for the call, or MPI_SUCCESS. */
#ifndef CHOIR_DIAGNOSIS_MISMATCH_H
#define CHOIR_DIAGNOSIS_MISMATCH_H

#include "communicator/context.h"

/* Fails the context, because the team or the schedule's run has refused data in the call `number`.
 * This takes a fraction of a second, in which the ranks agree on who prints the message, and longer
 * if the sender is slow to tell its history. */
int mismatch_refused(struct context *context, uint64_t number, const struct mismatch *mismatch);

/* Fails the context, because the block that this rank sends itself is longer than the room that it
 * has for it. This too takes a fraction of a second. */
int mismatch_own_block(struct context *context, const char *call, size_t sent, size_t room);

/* Checks whether a call that is making no progress ever can, and enforces CHOIR_TIMEOUT. A wait
 * calls this again and again: until the call has stood still for a while, it only reads a coarse
 * clock. `problem` may be NULL if all ranks know all sizes. `run` is NULL for a call that runs on
 * the team, without a schedule. */
int mismatch_watch(struct context *context, uint64_t number, const struct problem *problem,
                   struct run *run);

/* Notes that a call has failed on this rank, and that the program has been told. It is then not
 * reported at the end of the job that some ranks have made more calls than others. */
void mismatch_note_failed_call(void);

/* Replies to the ranks that still wait, and finds calls that differed without any rank waiting or
 * receiving. Collective over the job, at its end. An error that it returns has been raised already,
 * on the rank that printed the message. */
int mismatch_end_job(void);

#endif
