/* The MPI job of the measuring program: its start and end, its clock, and the untimed communication
 * by which its ranks agree.
 *
 * MPI can be called on two sides, each a table of functions. `program` calls MPI as an ordinary
 * program does, and so reaches choir. `host` (host/host.h) calls the host directly.
 *
 * The program is also built for the SimGrid simulator, and SIMULATED is then true. */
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
    size_t memory_per_rank; /* the bytes that one rank's buffers may take */
    struct layout *layout;  /* which ranks share a node; it has no network topology */
    char host_name[128];    /* the host's name and version */
    MPI_Comm control;       /* a duplicate of the world, on which no algorithm is ever forced */
};

extern struct job job;

/* choir's side: the functions that a program gets when it calls MPI_Bcast and the rest. */
extern struct host program;

/* Loads the host from `library`, or the launcher's own if that is NULL, starts MPI and fills `job`.
 * Returns false and sets `error` if the host cannot be loaded. */
bool job_start(const char *library, struct error_message *error);
void job_finish(void);

struct job_text {
    char text[64];
};

/* Returns a text such as "8 ranks on 2 nodes". */
struct job_text job_describe(void);

/* Prints the message and aborts the whole job. Any one rank may call it. */
_Noreturn void job_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns zeroed memory for the caller to free. Aborts the job if memory runs out. */
void *job_allocate(size_t count, size_t size);

/* Collective. Returns rank 0's value of `succeeded` on all ranks. If that is false, rank 0 prints
 * `error`. */
bool job_agree(bool succeeded, const struct error_message *error);

/* Collective. These replace each value by its maximum or its sum over all ranks. */
void job_maximum(double *values, int count);
void job_sum(double *values, int count);

/* Collective. Broadcasts from rank 0. */
void job_broadcast(void *data, size_t bytes);

/* Collective. Releases all ranks as nearly together as it can, and returns job_clock() at that
 * moment. A real job makes two barriers. The first is on `side`, the side that is about to be
 * timed, and warms that side's code. The second is always choir's. In a simulation the ranks sleep
 * until an agreed time. */
double job_synchronise(const struct host *side);

/* Returns the time in seconds. Under SimGrid this is simulated time, whereas clock_seconds() is
 * still the wall clock. */
double job_clock(void);
void job_sleep_until(double time);

#endif
