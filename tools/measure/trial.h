/* One side's collective as a contender in a race. A turn writes fresh inputs, lines the ranks up,
 * times a burst of calls and checks every result. A wrong one ends the job, unless it is the
 * host's. */
#ifndef CHOIR_MEASURE_TRIAL_H
#define CHOIR_MEASURE_TRIAL_H

#include "measure/calls.h"
#include "measure/choice.h"
#include "measure/race.h"

struct trial_plan {
    const struct host *side;
    MPI_Comm comm;
    enum form form;
    enum value_type type;
    bool exact;
    bool rival;                    /* takes the second set of buffers */
    const struct arrival *arrival; /* NULL or ARRIVAL_NONE where ranks arrive together */
};

struct trial {
    struct trial_plan plan;
    const struct work *work;
    const char *algorithm; /* to blame for a wrong result */
    bool wrong;
    /* While `delay` is 0 ranks arrive together. With no arrival pattern, ranks sleep that long
     * between start and wait, and the sleep is not counted. */
    double delay;
    struct arguments arguments;
    struct pattern pattern;
    struct slot slots[LONGEST_BURST];
    MPI_Request requests[LONGEST_BURST];
};

/* Collective, as is the closing. */
struct trial *trial_open(const struct trial_plan *plan, const struct work *work);
void trial_close(struct trial *trial);

/* Collective: whether the host has given any rank a wrong result, of which that rank has told. */
bool trial_went_wrong(const struct trial *trial);

struct contender trial_contender(struct trial *trial);

/* What choir would run for this work on this communicator. */
struct choir_choice trial_explain(const struct trial_plan *plan, const struct work *work);

#endif
