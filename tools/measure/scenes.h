/* Habits that are more than one call: many requests, many communicators, and traffic to a rank
 * that waits in a collective. A turn checks its results, and gives the time of one of its steps. */
#ifndef CHOIR_MEASURE_SCENES_H
#define CHOIR_MEASURE_SCENES_H

#include "measure/job.h"
#include "measure/race.h"

struct scene {
    struct turn (*take_turn)(void *side, int round, int burst);
    const char *call; /* the collective in it */
    int communicators;
    bool has_window;
};

extern const struct scene waitall_on_collectives, receives_beside_a_barrier,
    one_call_on_each_communicator, calls_on_the_last_communicator,
    one_sided_calls_to_a_waiting_rank, sends_to_a_waiting_rank;

/* Collective, for one scene at a time. Returns the last of its communicators. */
MPI_Comm scene_open(const struct scene *scene);
void scene_close(const struct scene *scene);

#endif
