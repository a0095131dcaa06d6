/* Times and counts this rank's calls for the report. A record is opened when a call begins, and
 * added to the process's journal (journal.h) when it is closed. Any thread may call these
 * functions. */
#ifndef CHOIR_RECORDING_RECORD_H
#define CHOIR_RECORDING_RECORD_H

#include "algorithms/table.h"
#include "collective/data_kind.h"
#include "select/select.h"

#include <stdint.h>

struct record {
    enum collective collective;
    enum form form;
    const struct algorithm *algorithm; /* NULL for a call that sends nothing: `local` */
    enum reason reason;
    size_t bytes;
    struct data_kind kind;
    bool inexact; /* an exact sum was asked for, and the host got the call */
    /* Together these identify the call on all of its `ranks`. `communicator` is 0 if it is
     * unknown. */
    uint64_t communicator, sequence;
    int ranks;
    const void *site; /* where the call returns to; NULL if unknown */
    /* This module fills in the fields below, with times from record_clock(). */
    double entered, left; /* the call's start, and the end of the last wait for it */
    double outside;       /* the time between those that the program spent elsewhere */
};

/* Returns the time in seconds on this node's clock. */
double record_clock(void);

/* Replaces the clock, for a simulation, which has its own time. Call it before the first record is
 * opened. */
void record_use_clock(double (*clock)(void));

/* A call that has begun. Its clock runs only while the program is inside it, or inside a wait or
 * test for it. */
struct open_record;

/* Opens a copy of `record` and starts its clock. If memory runs out, it counts the call as
 * unrecorded and returns NULL. */
struct open_record *record_open(const struct record *record);

/* record_pause() stops a call's clock, and record_resume() starts it again. The call gets
 * `fraction` of the time since its clock last started, so that one wait for several calls can
 * divide its time among them. */
void record_pause(struct open_record *open, double now, double fraction);
void record_resume(struct open_record *open, double now);

/* A persistent call is idle from its creation or completion until its next start. */
bool record_persists(const struct open_record *open);
bool record_is_idle(const struct open_record *open);
void record_set_idle(struct open_record *open);

/* Begins a new start of a persistent call, whose clock must be paused. Counts the previous start,
 * if there was one, and starts the clock. */
void record_restart(struct open_record *open, double now);

/* Counts the call and frees the record, which may be NULL. */
void record_close(struct open_record *open);

struct journal;
struct tallies;

/* Moves all that was recorded into `journal`. No record may be open. */
void record_take(struct journal *journal);

/* For the report of a job that may not reach MPI_Finalize: copies the sums so far into `tallies`,
 * which must be empty, and adds the open calls, as unfinished unless they are idle. Recording goes
 * on. Returns the journal's `busy` time up to this moment. */
double record_copy(struct tallies *tallies);

#endif
