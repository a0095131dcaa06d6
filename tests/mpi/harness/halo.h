/* A halo is one call of a neighbourhood collective, on a ring of all ranks, that makes its own
 * input and checks every byte of its buffers. It is the counterpart of a trial (trial.h), which
 * serves the other collectives. */
#ifndef CHOIR_TESTS_HALO_H
#define CHOIR_TESTS_HALO_H

#include "harness/trial.h"

struct halo {
    struct call_spec spec;
    struct side send, receive;
    MPI_Request request;
    uint64_t round;
};

/* Returns a periodic Cartesian communicator of one dimension over the world. The caller frees
 * it. */
MPI_Comm halo_ring(void);

/* Each of these does what the trial_ function of the same name in trial.h does, and fails the test
 * on any error. The spec's communicator must come from halo_ring(), and all blocks have the spec's
 * amount. */
void halo_create(struct halo *halo, const struct call_spec *spec);
void halo_start(struct halo *halo);
void halo_repeat(struct halo *halo);
void halo_finish(struct halo *halo);
void halo_destroy(struct halo *halo);
void halo_run(const struct call_spec *spec);

#endif
