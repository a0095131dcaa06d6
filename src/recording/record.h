/* Counts this rank's calls for the report. Any thread may call it. */
#ifndef CHOIR_RECORDING_RECORD_H
#define CHOIR_RECORDING_RECORD_H

#include "algorithms/table.h"
#include "collective/data_kind.h"
#include "select/select.h"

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
    const void *site; /* where the call returns to; NULL if unknown */
    /* These are filled in here, by record_clock(). */
    double entered, left; /* the call's start, and the end of the last wait for it */
    double outside;       /* the part of that in which the program did other things */
};

/* Seconds on this node's clock. */
double record_clock(void);

/* Replaces the clock, before the first call: a simulation has its own time. */
void record_use_clock(double (*clock)(void));

/* A call that has begun. Its clock runs only while the program is inside it, or inside a wait or
 * test for it. */
struct open_record;

/* Starts its clock. Without memory the call counts as unrecorded, and the answer is NULL. */
struct open_record *record_open(const struct record *record);

/* A wait for several calls gives each a `share` of its time. */
void record_pause(struct open_record *open, double now, double fraction);
void record_resume(struct open_record *open, double now);

/* A persistent call is idle from its making or completion until its next start. */
bool record_persists(const struct open_record *open);
bool record_is_idle(const struct open_record *open);
void record_set_idle(struct open_record *open);

/* For each start of a persistent call whose clock is paused: counts the previous one. */
void record_restart(struct open_record *open, double now);

/* Counts the call and frees the record, which may be NULL. */
void record_close(struct open_record *open);

struct journal;
struct tallies;

/* Moves all that was recorded into `journal`. No record may be open. */
void record_take(struct journal *journal);

/* Copies the sums so far into the empty `tallies`, with the open calls as unfinished, and goes on
 * recording. Returns the journal's `busy`. */
double record_copy(struct tallies *tallies);

#endif
