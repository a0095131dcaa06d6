/* The journal is what one rank keeps of its calls: exact sums for each row of the report, and a
 * bounded sample of the calls' arrival times.
 *
 * All ranks must sample the same calls without exchanging a message, and must not miss the rare
 * call in which one of them was late by seconds. So this is priority sampling (Duffield, Lund and
 * Thorup), where a call's random number is a hash of its communicator and sequence number. A call's
 * weight is its span: the time from the end of this rank's previous call to the end of this one.
 * The span is long both on a late rank and on the ranks that wait for it. */
#ifndef CHOIR_RECORDING_JOURNAL_H
#define CHOIR_RECORDING_JOURNAL_H

#include "recording/tally.h"

enum {
    /* The most samples that a rank keeps for one row, and in all. */
    SAMPLES_A_ROW = 256,
    SAMPLES_A_RANK = 65536
};

/* One rank's times in one sampled call. It has no pointers, so it can be sent as bytes. */
struct sample {
    uint64_t call;                 /* a hash that identifies the call on all of its ranks */
    uint64_t key;                  /* of the row's tally */
    double entered, left, outside; /* as in struct record */
    double chance;                 /* the probability that this rank keeps such a call */
    int rank;                      /* in the world */
    int ranks;                     /* in the call */
};

/* A journal starts zeroed. Calling tallies_clear() on its `tallies` frees it. */
struct journal {
    struct tallies tallies;
    size_t room;        /* the samples that all rows together have room for */
    double last_return; /* when the previous call ended; 0 before the first */
    double busy;        /* seconds during which some thread was inside a call or a wait for one */
};

/* Counts a finished call in its row, and considers it for the row's sample. */
void journal_add(struct journal *journal, const struct record *record);

/* Copies the journal's samples to `samples`, marked with `rank`, and returns their number. That is
 * at most journal->room. */
size_t journal_samples(const struct journal *journal, int rank, struct sample *samples);

#endif
