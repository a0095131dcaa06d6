/* A tally holds the running sums for one row of a report, in a form that ranks can send to each
 * other and merge. A set of tallies becomes the report's rows at the end. */
#ifndef CHOIR_RECORDING_TALLY_H
#define CHOIR_RECORDING_TALLY_H

#include "recording/callers.h"
#include "recording/record.h"

/* A tally has no pointers, so it can be sent as bytes. */
struct tally {
    uint64_t key; /* identifies the row on every rank; the report's rows are sorted by it */
    uint64_t count, inexact;
    int least_ranks, most_ranks; /* the sizes of the communicators; 0 until known */
    double bytes, seconds;
    double squares; /* the sum of the squares of the calls' seconds */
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
    struct reservoir *reservoir; /* this rank's sampled calls of the row (journal.c), or NULL */
    struct tally tally;
    struct callers callers;
};

/* A hash table of tallies, by key. It starts zeroed. */
struct tallies {
    struct tally_entry *buckets[256];
    struct tally_entry *first; /* the list of all entries, linked by `next` */
    size_t count;
    uint64_t unrecorded; /* calls that are in no tally, because memory ran out */
};

/* Adds a call to its row, and returns the row's entry. There is a row for each call name,
 * algorithm, reason, size class and kind of data. If memory runs out, it counts the call as
 * unrecorded and returns NULL. */
struct tally_entry *tallies_add_call(struct tallies *tallies, const struct record *record);

/* Adds the sums of `other` to the tally with the same key. */
void tallies_merge(struct tallies *tallies, const struct tally *other);

/* Copies `tallies` into the empty set `copy`, without the reservoirs. */
void tallies_copy(struct tallies *copy, const struct tallies *tallies);

/* Turns each row's return addresses into named `sites`. Call it once, on the rank that made the
 * calls, before its tallies are merged with another rank's. */
void tallies_name_sites(struct tallies *tallies);

/* Allocates and fills in the report's rows, and sets its `unrecorded`. Returns false if memory runs
 * out. */
bool tallies_to_report(const struct tallies *tallies, struct report *report);

/* Frees the entries and their reservoirs, and leaves the set empty. */
void tallies_clear(struct tallies *tallies);

#endif
