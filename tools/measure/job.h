/* The MPI job that measures: its two sides, its clock, and the untimed talk between its ranks. */
#ifndef CHOIR_MEASURE_JOB_H
#define CHOIR_MEASURE_JOB_H

#include "host/host.h"
#include "host/simulator.h"
#include "topology/layout.h"

#include <stddef.h>

struct job {
    int rank, ranks;
    int nodes;              /* as choir sees them, after CHOIR_NODES */
    int most_per_machine;   /* ranks that share one machine's memory and cores */
    size_t memory_per_rank; /* that buffers may take */
    struct layout *layout;  /* without the network */
    char host_name[128];
    MPI_Comm control; /* a duplicate of the world, on which nothing is forced */
};

extern struct job job;

/* What a program gets when it calls MPI_Bcast and the rest: choir. `host` is the host's own. */
extern struct host program;

/* Loads the host from `library`, or else finds the launcher's, and starts MPI. */
bool job_start(const char *library, struct error_message *error);
void job_finish(void);

struct job_text {
    char text[64];
};

/* "8 ranks on 2 nodes". */
struct job_text job_describe(void);

/* Ends the whole job from any one rank. */
_Noreturn void job_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory, or the job fails. */
void *job_allocate(size_t count, size_t size);

/* Collective: whether rank 0 succeeded. If not, it prints its complaint. */
bool job_agree(bool succeeded, const struct error_message *error);

/* Collective, in place. */
void job_maximum(double *values, int count);
void job_sum(double *values, int count);
void job_broadcast(void *data, size_t bytes); /* from rank 0 */

/* Collective: lets all ranks go as nearly together as it can, and returns the time of that. `side`
 * is about to be timed, and gets to warm its code. */
double job_synchronise(const struct host *side);

/* Seconds: simulated ones under SimGrid, where clock_seconds() is still the wall clock. */
double job_clock(void);
void job_sleep_until(double time);

#endif
