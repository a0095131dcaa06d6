/* A measurement makes one collective call on one side, over and over, as a contender for the timing
 * rounds (timing.h). In each turn it writes fresh inputs, synchronises the ranks, times a burst of
 * calls and checks every result. A wrong result from one of choir's algorithms aborts the job. One
 * from the host is printed and remembered.
 *
 * The functions at the end ask which algorithm choir would run, and force one. */
#ifndef CHOIR_MEASURE_MEASUREMENT_H
#define CHOIR_MEASURE_MEASUREMENT_H

#include "common/options.h"
#include "measure/calls.h"
#include "measure/timing.h"

#include <choir.h>

/* Says how the calls are made. Their collective, size and buffers are in struct work. */
struct measurement_setup {
    const struct host *side;
    MPI_Comm comm;
    enum form form;
    bool as_floats; /* sum floats of the same total bytes in place of 16-bit floats */
    bool exact;     /* use inputs for which only an exact sum is right */
    /* If this is not 0, each turn times so many calls on a new duplicate of `comm` (--first). */
    size_t first;
    bool second_buffers;           /* use the second of the work's two sets of buffers */
    const struct arrival *arrival; /* NULL or ARRIVAL_NONE where ranks arrive together */
};

struct measurement {
    struct measurement_setup setup;
    const struct work *work;
    const char *algorithm; /* the name to report with a wrong result */
    bool wrong;            /* the host has given this rank a wrong result */
    /* In seconds; the caller may set it between turns. While it is 0, the ranks arrive together.
     * Otherwise it is the full delay of the arrival pattern. Without a pattern, every rank sleeps
     * that long between start and wait, and the sleep is not counted (--overlap). */
    double delay;
    struct arguments arguments;
    struct pattern pattern;
    struct burst_call calls[LONGEST_BURST];
    MPI_Request requests[LONGEST_BURST];
};

/* Both are collective. `work` must be allocated, and must outlive the measurement. */
struct measurement *measurement_open(const struct measurement_setup *setup,
                                     const struct work *work);
void measurement_close(struct measurement *measurement);

/* Collective. Returns whether the host has given any rank a wrong result. That rank has already
 * printed a message. */
bool measurement_went_wrong(const struct measurement *measurement);

/* Collective. Makes this many calls in ordinary turns, and discards their times. */
void measurement_warm(struct measurement *measurement, size_t calls);

struct contender measurement_contender(struct measurement *measurement);

/* Returns the algorithm that choir would run for this work on the setup's communicator, and why. */
struct choir_choice measurement_explain(const struct measurement_setup *setup,
                                        const struct work *work);

/* Formats a choice as choice_force() takes it, such as "chain:segment=64KiB". The text is empty if
 * the choice has no algorithm. */
struct item choice_format(const struct choir_choice *choice);

/* Returns whether `text`, in that format, names the choice's algorithm. Parameters are ignored. */
bool choice_is(const struct choir_choice *choice, const char *text);

/* Forces an algorithm, given as "NAME[:PARAMETER=VALUE]...", for one collective on `comm`. NULL
 * gives the choice back to choir. Aborts the job if the library refuses. */
void choice_force(MPI_Comm comm, enum collective collective, const char *algorithm);

#endif
