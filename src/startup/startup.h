/* The steps of starting a job inside MPI_Init, which init.c runs in order, and their helpers.
 * Together they fill in `job` (communicator/job.h). Each function is collective over all ranks of
 * the job, unless it is marked as local. */
#ifndef CHOIR_STARTUP_STARTUP_H
#define CHOIR_STARTUP_STARTUP_H

#include "communicator/job.h"
#include "host/host.h"
#include "support/support.h"

/* The absolute paths to which rank 0 writes at the end of the job; NULL for a file that is not
 * wanted. */
struct destinations {
    char *report, *tuning;
};

/* Local: returns the support module (support/support.h), which it opens the first time. Returns
 * NULL, with an error message, if the module cannot be loaded. */
const struct support *startup_support(struct error_message *error);

/* Sets `same` to whether all ranks have this release of choir, and ends the job if some have no
 * choir. It runs on MPI_COMM_WORLD, and must come before all of choir's other communication.
 * Returns an MPI error code. */
int startup_shake_hands(bool *same);

/* Gives every rank rank 0's settings and tuning rules, and opens the status table. Rank 0 gets the
 * settings' texts and `destinations`; on other ranks `texts` only tells what
 * startup_read_topology() has to gather. Ends the job if a setting or file cannot be read, except
 * with CHOIR_SITE=1. */
void startup_read_settings(struct setting_texts *texts, struct destinations *destinations);

/* Finds which ranks share a real node, and sets up each node's shared memory. Fills job.places. A
 * real node is one machine, which CHOIR_NODES may later split into several nodes. */
void startup_find_nodes(void);

/* Applies rank 0's CHOIR_NODES and CHOIR_TOPOLOGY, or Slurm's switch addresses, to job.places and
 * job.network. Ends the job if either setting does not fit it, except with CHOIR_SITE=1. */
void startup_read_topology(const struct setting_texts *texts);

/* Measures the network, if there are several nodes. Sets job.loggp, and job.eager_split, the
 * message lengths that are faster as several eager messages than as one rendezvous. */
void startup_measure_network(void);

/* Prints rank 0's message, finalizes MPI and exits with a failure. */
_Noreturn void startup_stop(const char *message);

/* Local: waits for a request, and yields the core meanwhile. Returns an MPI error code. */
int startup_wait(MPI_Request *request);

/* Local: says that memory has run out, and ends the job. */
_Noreturn void startup_out_of_memory(void);

/* Local: returns whether the program could pass GPU memory to the host. */
bool startup_may_meet_gpu_memory(void);

/* Local: returns whether the host's MPI_Pack is known to take GPU memory too. */
bool startup_host_packs_gpu_memory(void);

/* Local: allocates zeroed memory without which the job cannot start. Ends the job if there is
 * none. */
void *startup_allocate(size_t count, size_t each);

#endif
