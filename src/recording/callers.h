/* The addresses from which this rank made one row's calls.
 *
 * This is Space-Saving (Metwally, Agrawal and El Abbadi), weighted by time: an address with more
 * than 1 / MOST_CALLERS of the row's time is sure to be held. */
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
        double seconds;   /* since it got its place, so never too many */
        double inherited; /* from those that had the place before; it only defends the place */
    } of[MOST_CALLERS];
};

/* `address` is where the call returns to. */
void callers_add(struct callers *callers, const void *address, double seconds);

/* Adds them by a file's path and an address in it, which is the same on every rank. This is slow.
 */
void callers_name(const struct callers *callers, struct sites *sites);

#endif
