/* A halo is to the neighbourhood collectives what a trial is to the others: one call, on a ring of
 * all ranks, that makes its own input and checks every byte of its buffers. */
#ifndef CHOIR_TESTS_HALO_H
#define CHOIR_TESTS_HALO_H

#include "harness/trial.h"

struct halo {
    struct plan plan;
    struct side send, receive;
    MPI_Request request;
    uint64_t round;
};

/* A periodic grid of one dimension over the world, for the caller to free. */
MPI_Comm halo_ring(void);

/* These do what their namesakes in trial.h do, and fail on any error. The plan's communicator must
 * come from halo_ring, and all blocks have the plan's amount. */
void halo_create(struct halo *halo, const struct plan *plan);
void halo_start(struct halo *halo);
void halo_repeat(struct halo *halo);
void halo_finish(struct halo *halo);
void halo_destroy(struct halo *halo);
void halo_run(const struct plan *plan);

#endif
