/* What one rank keeps of its calls: exact sums for each row, and a bounded sample of arrival times.
 *
 * Ranks must keep the same calls without a message, and must not miss the rare call in which one of
 * them was late by seconds. So this is priority sampling (Duffield, Lund and Thorup), coordinated
 * by a hash of the call's name. A call's weight is its span: the time from the end of this rank's
 * previous call to its own end. That is long both for a late rank and for those who wait for it. */
#ifndef CHOIR_RECORDING_JOURNAL_H
#define CHOIR_RECORDING_JOURNAL_H

#include "recording/tally.h"

enum {
    SAMPLES_A_ROW = 256,
    SAMPLES_A_RANK = 65536
};

/* One rank's part in one call. Plain data. */
struct sample {
    uint64_t call;                 /* the same on all of the call's ranks, and evenly spread */
    uint64_t key;                  /* of the row */
    double entered, left, outside; /* as in its record */
    double chance;                 /* that this rank would keep such a call */
    int rank;                      /* in the world */
    int ranks;                     /* in the call */
};

/* Starts zeroed; tallies_clear() frees it. */
struct journal {
    struct tallies tallies;
    size_t room;        /* for samples, in all reservoirs together */
    double last_return; /* 0 before the first call */
    double busy;        /* seconds during which some thread was inside a call or a wait for one */
};

void journal_add(struct journal *journal, const struct record *record);

/* Writes at most journal->room samples, marked with this rank, and returns how many. */
size_t journal_samples(const struct journal *journal, int rank, struct sample *samples);

#endif
