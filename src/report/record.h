/* Counts this rank's calls for the report. Any thread may call it. */
#ifndef CHOIR_REPORT_RECORD_H
#define CHOIR_REPORT_RECORD_H

#include "algorithms/table.h"
#include "pack/kind.h"
#include "select/reason.h"

#include <stdint.h>

struct record {
    enum collective collective;
    enum form form;
    const struct algorithm *algorithm; /* NULL for `local` */
    enum reason reason;
    size_t bytes;
    struct data_kind kind;
    bool inexact; /* an exact sum was asked for, and the host got the call */
    /* The pair names one call on all of its `ranks`. `communicator` is 0 where that is unknown. */
    uint64_t communicator, sequence;
    int ranks;
    double entered, left; /* record_clock() at the start and at completion */
    const void *site;     /* where the program's call returns to; NULL if unknown */
};

/* Seconds on this node's clock. */
double record_clock(void);

/* Replaces the clock, before the first call: a simulation has its own time. */
void record_use_clock(double (*clock)(void));

void record_call(const struct record *record);

struct journal;
struct tallies;

/* Moves all that was recorded into `journal`. */
void record_take(struct journal *journal);

/* Copies the sums so far into the empty `tallies`, and goes on recording. Returns the seconds
 * during which a call was open. */
double record_copy(struct tallies *tallies);

#endif
