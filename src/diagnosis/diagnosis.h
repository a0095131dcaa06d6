/* Puts a mismatch or a timeout into words: one line for the user, and the MPI error class that
 * fits. These functions only fill in `diagnosis`. They print nothing and send nothing.
 *
 * `record` is this rank's record of the context. Ranks are those of the context, and `number` is a
 * call's number in it. */
#ifndef CHOIR_DIAGNOSIS_DIAGNOSIS_H
#define CHOIR_DIAGNOSIS_DIAGNOSIS_H

#include "diagnosis/query.h"

struct diagnosis {
    int error; /* the MPI error class */
    /* Whether the line shows how its two calls differ. Internal to diagnose_difference(). */
    bool is_visible;
    struct error_message line;
};

/* Compares this rank's calls with the history of `rank`, and describes the first that differs.
 * Returns false if none does, as far as both histories go. */
bool diagnose_difference(struct diagnosis *diagnosis, const struct context_record *record, int rank,
                         const struct history_copy *theirs);

/* For the end of the job: describes the first call that only one of this rank and `rank` has made.
 * Returns false if both have made the same number of calls. */
bool diagnose_extra_call(struct diagnosis *diagnosis, const struct context_record *record, int rank,
                         const struct history_copy *theirs);

/* For the end of the job: the ranks' digests differ, but no rank still has the calls that did. */
void diagnose_lost_calls(struct diagnosis *diagnosis);

/* For the end of the job: all calls matched, but some message was never received. */
void diagnose_unwanted_block(struct diagnosis *diagnosis);

/* Describes data that `receiver` refused, although the ranks' calls are not known to differ. */
void diagnose_refused_data(struct diagnosis *diagnosis, const struct context_record *record,
                           uint64_t number, int receiver, const struct mismatch *mismatch);

/* Describes a call in which this rank waits for data that `rank` will never send. `why` completes
 * the sentence "rank N ...". Always returns true, so that it can end a chain of conditions. */
bool diagnose_absent_sender(struct diagnosis *diagnosis, const struct context_record *record,
                            uint64_t number, int rank, const char *why);

/* Describes a call that has run into CHOIR_TIMEOUT. `missing` says which ranks are missing. */
void diagnose_timeout(struct diagnosis *diagnosis, const struct context_record *record,
                      uint64_t number, const char *missing);

/* Describes a call in which this rank sends itself more bytes than it has room for. */
void diagnose_own_block(struct diagnosis *diagnosis, const struct context_record *record,
                        const char *call, size_t sent, size_t room);

#endif
