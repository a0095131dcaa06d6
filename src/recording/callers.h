/* Counts the calls of one report row, and their time, by the address from which this rank made
 * them. It keeps only the costliest addresses, in a fixed amount of memory.
 *
 * The algorithm is Space-Saving (Metwally, Agrawal and El Abbadi), weighted by time: an address
 * with more than 1 / MOST_CALLERS of the row's time is sure to be kept. */
#ifndef CHOIR_RECORDING_CALLERS_H
#define CHOIR_RECORDING_CALLERS_H

#include "report/report.h"

enum {
    MOST_CALLERS = 16
};

/* Starts zeroed. */
struct callers {
    int count;
    struct caller {
        const void *address;
        uint64_t count;
        double seconds; /* since the address got this entry, so never an overestimate */
        /* The time of the addresses that had this entry before. It counts only in choosing which
         * entry to evict, and is not reported. */
        double inherited;
    } of[MOST_CALLERS];
};

/* Counts one call. `address` is its return address. */
void callers_add(struct callers *callers, const void *address, double seconds);

/* Adds the callers to `sites`, each named by a file's path and an address within that file. Unlike
 * a return address, such a name is the same on every rank. This is slow. */
void callers_name(const struct callers *callers, struct sites *sites);

#endif
