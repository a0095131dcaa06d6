/* A mismatch in words, with the error class that fits it. */
#ifndef CHOIR_DIAGNOSIS_FINDING_H
#define CHOIR_DIAGNOSIS_FINDING_H

#include "diagnosis/inquiry.h"

struct finding {
    int error;
    bool plain; /* the difference shows in the two calls that it names */
    struct error_message line;
};

/* False if that rank's calls do not differ from ours, as far as both histories go. */
bool finding_compare(struct finding *finding, const struct account *account, int rank,
                     const struct history_copy *theirs);

/* At the end of the job: false if both ranks have made as many calls. */
bool finding_of_extra_call(struct finding *finding, const struct account *account, int rank,
                           const struct history_copy *theirs);

/* The job's digests differ, and no rank has kept the calls. */
void finding_of_lost_calls(struct finding *finding);

/* All calls matched, but a message is left over. */
void finding_of_unwanted_block(struct finding *finding);

/* For data that was refused although no calls are known to differ. */
void finding_of_data(struct finding *finding, const struct account *account, uint64_t number,
                     int receiver, const struct mismatch *mismatch);

/* We wait in that call for a rank that will never come, as `why` says of it. Returns true. */
bool finding_of_absence(struct finding *finding, const struct account *account, uint64_t number,
                        int rank, const char *why);

void finding_of_timeout(struct finding *finding, const struct account *account, uint64_t number,
                        const char *missing);

void finding_of_own_block(struct finding *finding, const struct account *account, const char *call,
                          size_t sent, size_t room);

#endif
