/* One side's collective as a contender in a race. A turn writes fresh inputs, lines the ranks up,
 * times a burst of calls and checks every result. A wrong one ends the job, unless it is the
 * host's. */
#ifndef CHOIR_MEASURE_MEASUREMENT_H
#define CHOIR_MEASURE_MEASUREMENT_H

#include "common/options.h"
#include "measure/calls.h"
#include "measure/timing.h"

#include <choir.h>

struct measurement_setup {
    const struct host *side;
    MPI_Comm comm;
    enum form form;
    bool as_floats; /* in place of 16-bit floats */
    bool exact;
    size_t first;        /* if not 0, a turn is so many calls on a new duplicate of `comm` */
    bool second_buffers; /* takes the second set of buffers */
    const struct arrival *arrival; /* NULL or ARRIVAL_NONE where ranks arrive together */
};

struct measurement {
    struct measurement_setup setup;
    const struct work *work;
    const char *algorithm; /* to blame for a wrong result */
    bool wrong;
    /* While `delay` is 0 ranks arrive together. With no arrival pattern, ranks sleep that long
     * between start and wait, and the sleep is not counted. */
    double delay;
    struct arguments arguments;
    struct pattern pattern;
    struct burst_call calls[LONGEST_BURST];
    MPI_Request requests[LONGEST_BURST];
};

/* Collective, as is the closing. */
struct measurement *measurement_open(const struct measurement_setup *setup,
                                     const struct work *work);
void measurement_close(struct measurement *measurement);

/* Collective: whether the host has given any rank a wrong result, of which that rank has told. */
bool measurement_went_wrong(const struct measurement *measurement);

/* Makes so many calls as turns would. */
void measurement_warm(struct measurement *measurement, size_t calls);

struct contender measurement_contender(struct measurement *measurement);

/* What choir would run for this work on this communicator. */
struct choir_choice measurement_explain(const struct measurement_setup *setup,
                                        const struct work *work);

/* "chain:segment=64KiB", as choice_force() takes it; empty without an algorithm. */
struct item choice_format(const struct choir_choice *choice);

/* Whether the choice has the algorithm of such a text. */
bool choice_is(const struct choir_choice *choice, const char *text);

/* Forces "NAME[:PARAMETER=VALUE]..." for one collective; NULL lifts that. */
void choice_force(MPI_Comm comm, enum collective collective, const char *algorithm);

#endif
