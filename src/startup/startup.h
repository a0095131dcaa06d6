/* The parts of starting a job. Those that take no communicator are collective over message_world
 * unless they say that they are local. */
#ifndef CHOIR_STARTUP_STARTUP_H
#define CHOIR_STARTUP_STARTUP_H

#include "communicator/job.h"
#include "host/host.h"
#include "support/support.h"

/* Where rank 0 is to write at the end; NULL for what is not wanted. */
struct destinations {
    char *report, *tuning;
};

/* Local: opens the module with jansson and hwloc. NULL, with a complaint, if it is not there. */
const struct support *startup_support(struct error_message *error);

/* Over the world, before anything else: whether all ranks have this release. Ends the job if some
 * have no choir. */
int startup_shake_hands(bool *same);

/* Gives every rank rank 0's settings and tuning rules; `texts` and `destinations` are for rank 0.
 * Ends the job if they cannot be read, unless they are a site's. */
void startup_read_settings(struct setting_texts *texts, struct destinations *destinations);

/* Finds the real nodes, and sets up each one's shared memory. Fills job.places. */
void startup_find_nodes(void);

/* Applies rank 0's CHOIR_NODES and CHOIR_TOPOLOGY. The same if they do not fit. */
void startup_read_topology(const struct setting_texts *texts);

/* Sets job.loggp, if there are several nodes. */
void startup_measure_network(void);

/* Over the world: ends the job with rank 0's message. */
_Noreturn void startup_stop(const char *message);

/* Local: waits for a request, and lets others have the core meanwhile. */
int startup_wait(MPI_Request *request);

/* Local: ends the job for want of memory. */
_Noreturn void startup_run_out(void);

/* Local: whether the program could pass the memory of a GPU to the host. */
bool startup_may_meet_gpu_memory(void);

/* Local: whether the host's MPI_Pack is known to take it too. */
bool startup_host_packs_gpu_memory(void);

/* Local: zeroed memory without which the job cannot start; ends it if there is none. */
void *startup_allocate(size_t count, size_t each);

#endif
