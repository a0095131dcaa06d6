/* Puts a mismatch or a timeout into words: one line for the user, and the MPI error class that
 * fits. These functions only fill in `diagnosis`. They print nothing and send nothing.
 *
 * `record` is this rank's record of the context. Ranks are those of the context, and `number` is a
 * call's number in it. */
#ifndef CHOIR_DIAGNOSIS_FINDING_H
#define CHOIR_DIAGNOSIS_FINDING_H

#include "diagnosis/inquiry.h"

struct finding {
    int error;  /* the MPI error class */
    bool plain; /* whether the two calls that the line names visibly differ */
    struct error_message line;
};

/* Compares this rank's calls with the history of `rank`, and describes the first that differs.
 * Returns false if none does, as far as both histories go. */
bool finding_compare(struct finding *finding, const struct account *record, int rank,
                     const struct history_copy *theirs);

/* For the end of the job: describes the first call that only one of this rank and `rank` has made.
 * Returns false if both have made the same number of calls. */
bool finding_of_extra_call(struct finding *finding, const struct account *record, int rank,
                           const struct history_copy *theirs);

/* For the end of the job: the ranks' digests differ, but no rank still has the calls that did. */
void finding_of_lost_calls(struct finding *finding);

/* For the end of the job: all calls matched, but some message was never received. */
void finding_of_unwanted_block(struct finding *finding);

/* Describes data that `receiver` refused, although the ranks' calls are not known to differ. */
void finding_of_data(struct finding *finding, const struct account *record, uint64_t number,
                     int receiver, const struct mismatch *mismatch);

/* Describes a call in which this rank waits for data that `rank` will never send. `why` completes
 * the sentence "rank N ...". Always returns true, so that it can end a chain of conditions. */
bool finding_of_absence(struct finding *finding, const struct account *record, uint64_t number,
                        int rank, const char *why);

/* Describes a call that has run into CHOIR_TIMEOUT. `missing` says which ranks are missing. */
void finding_of_timeout(struct finding *finding, const struct account *record, uint64_t number,
                        const char *missing);

/* Describes a call in which this rank sends itself more bytes than it has room for. */
void finding_of_own_block(struct finding *finding, const struct account *record, const char *call,
                          size_t sent, size_t room);

#endif
