/* Running sums for the rows of a report, in a form that ranks can send and merge. */
#ifndef CHOIR_RECORDING_TALLY_H
#define CHOIR_RECORDING_TALLY_H

#include "recording/callers.h"
#include "recording/record.h"

/* Plain data. */
struct tally {
    uint64_t key; /* the same on every rank, and in the order of the report's rows */
    uint64_t count, inexact;
    int least_ranks, most_ranks; /* 0 until known */
    double bytes, seconds;
    double squares; /* of each call's seconds */
    /* Sums over the sampled calls. All but `count` weigh a call by how many it stands for. */
    struct {
        uint64_t count;
        double weight, seconds, waiting, skew;
        double sure_seconds, sure_waiting; /* the part from calls that were sure to be kept */
        struct lateness late;
    } sampled;
    struct sites sites; /* empty until tallies_name_sites() */
};

struct tally_entry {
    struct tally_entry *same_bucket, *next;
    struct reservoir *reservoir; /* this rank's sample of the row, or NULL */
    struct tally tally;
    struct callers callers;
};

/* Starts zeroed. */
struct tallies {
    struct tally_entry *buckets[256];
    struct tally_entry *first; /* of a list of all */
    size_t count;
    uint64_t unrecorded;
};

/* Returns the call's row: one for each call name, algorithm, reason, size class and kind of data.
 * Without memory the call counts as unrecorded, and the answer is NULL. */
struct tally_entry *tallies_add_call(struct tallies *tallies, const struct record *record);

void tallies_merge(struct tallies *tallies, const struct tally *other);

/* Into an empty set, without the reservoirs. */
void tallies_copy(struct tallies *copy, const struct tallies *tallies);

/* Once, on the rank that made the calls, and before its tallies are merged with another's. */
void tallies_name_sites(struct tallies *tallies);

/* Fills in the report's rows and `unrecorded`. False without memory. */
bool tallies_to_report(const struct tallies *tallies, struct report *report);

/* Frees the entries and their reservoirs, and leaves the set empty. */
void tallies_clear(struct tallies *tallies);

#endif
