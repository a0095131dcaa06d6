/* Scenarios are the habits (habits.h) that need code of their own, because they make more than one
 * call or have arguments that struct work cannot describe. A scenario's turn checks its results,
 * and returns the time of one of its steps, such as one call or one message. */
#ifndef CHOIR_MEASURE_SCENARIOS_H
#define CHOIR_MEASURE_SCENARIOS_H

#include "measure/job.h"
#include "measure/timing.h"

struct scenario {
    struct turn (*take_turn)(void *side, int round, int burst);
    const char *call;  /* the collective whose algorithm the row shows */
    int communicators; /* how many duplicates of the world to create; at least 1 */
    bool has_window;   /* it needs an MPI window for one-sided calls */
};

/* In scenarios.c. */
extern const struct scenario waitall_on_collectives, receives_beside_a_barrier,
    one_call_on_each_communicator, calls_on_the_last_communicator,
    one_sided_calls_to_a_waiting_rank, sends_to_a_waiting_rank, one_sided_calls_to_a_sleeping_rank,
    sends_to_a_sleeping_rank;

/* In scenarios_short_lived.c. */
extern const struct scenario an_operation_used_once, tiles_used_once, a_list_used_once,
    a_communicator_used_twice;

/* In scenarios_waits.c. */
extern const struct scenario a_sum_beside_a_busy_rank, the_processor_time_of_a_wait,
    the_end_of_a_long_wait;

/* In scenarios_odd_calls.c. */
extern const struct scenario gathers_into_columns, a_sum_of_long_doubles, a_maximum_of_long_doubles,
    a_gatherv_of_one_block, an_alltoallv_of_one_block;

/* Collective. Creates the scenario's communicators and window, and returns the last communicator.
 * Only one scenario can be open at a time. */
MPI_Comm scenario_open(const struct scenario *scenario);
void scenario_close(const struct scenario *scenario);

/* Returns this side's own buffer, which lasts until the scenario is closed. The first call
 * allocates it, so a scenario must always ask for the same length. */
void *scenario_buffer(const struct host *side, size_t bytes);

/* Aborts the job, and names the side, unless `is_right` is true. */
static inline void scenario_check(const struct host *side, bool is_right)
{
    if (!is_right)
        job_fail("WRONG RESULT from %s in a habit", side == &host ? "the host" : "choir");
}

#endif
