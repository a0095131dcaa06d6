/* Habits that are more than one call: many requests, many communicators, and traffic to a rank
 * that waits in a collective. A turn checks its results, and gives the time of one of its steps. */
#ifndef CHOIR_MEASURE_SCENARIOS_H
#define CHOIR_MEASURE_SCENARIOS_H

#include "measure/job.h"
#include "measure/timing.h"

struct scenario {
    struct turn (*take_turn)(void *side, int round, int burst);
    const char *call; /* the collective in it */
    int communicators;
    bool has_window;
};

extern const struct scenario waitall_on_collectives, receives_beside_a_barrier,
    one_call_on_each_communicator, calls_on_the_last_communicator,
    one_sided_calls_to_a_waiting_rank, sends_to_a_waiting_rank, one_sided_calls_to_a_sleeping_rank,
    sends_to_a_sleeping_rank;

/* In one_offs.c. */
extern const struct scenario an_operation_used_once, tiles_used_once, a_list_used_once,
    a_communicator_used_twice;

/* In waits.c. */
extern const struct scenario a_sum_beside_a_busy_rank, the_processor_time_of_a_wait,
    the_end_of_a_long_wait;

/* In odd_calls.c. */
extern const struct scenario gathers_into_columns, a_sum_of_long_doubles, a_maximum_of_long_doubles,
    a_gatherv_of_one_block, an_alltoallv_of_one_block;

/* Collective, for one scene at a time. Returns the last of its communicators. */
MPI_Comm scenario_open(const struct scenario *scenario);
void scenario_close(const struct scenario *scenario);

/* A side's own memory in the open scene, which always asks for the same length. */
void *scenario_buffer(const struct host *side, size_t bytes);

static inline void scenario_check(const struct host *side, bool is_right)
{
    if (!is_right)
        job_fail("WRONG RESULT from %s in a habit", side == &host ? "the host" : "choir");
}

#endif
