/* A trial is one call of any collective that needs no graph. It makes its own input, and checks
 * every byte of its buffers afterwards. A `struct call_spec` describes the call. */
#ifndef CHOIR_TESTS_TRIAL_H
#define CHOIR_TESTS_TRIAL_H

#include "harness/side.h"

/* The description of a call that a test makes. A field that is left zero has a plain default. */
struct call_spec {
    /* These fields must be the same on all ranks. */
    MPI_Comm comm;
    enum collective collective;
    enum form form;
    enum values values;
    /* The number of values in a block or, where blocks may differ, in the largest. It must be a
     * multiple of GRAIN if any rank has a layout, and 0 if one has LAYOUT_EMPTY. */
    ptrdiff_t amount;
    bool even; /* all blocks have `amount` values, even where MPI lets them differ */
    int root;
    bool in_place;
    uint64_t seed;

    /* These fields may differ between ranks. But a reduction uses the receive layout for both
     * buffers, needs the same one on all ranks, and can have a layout only with a user
     * operation. */
    enum layout_kind send_layout, receive_layout;
    bool large; /* make the large-count (_c) call, where the host has one */
    bool nulls; /* pass null for the arguments that MPI ignores */
};

struct trial {
    struct call_spec spec;
    int rank, ranks;
    struct side send, receive;
    MPI_Op operation;
    MPI_Request request;
    uint64_t round;
};

/* Makes the buffers, and a persistent call's request. Returns MPI's error code. With the option
 * predefined=1, a user operation gives way to MPI_SUM unless the call blocks. */
int trial_create(struct trial *trial, const struct call_spec *spec);

/* Writes new input, and makes the call or starts the request. Returns MPI's error code. */
int trial_start(struct trial *trial);

/* Makes the call or starts the request with whatever the buffers hold, for a call whose result will
 * not be checked. Returns MPI's error code. */
int trial_repeat(struct trial *trial);

/* Only writes new input, for a caller that starts the request itself. */
void trial_refill(struct trial *trial);

/* Fails the test unless every byte of both buffers is right. The call must be complete. */
void trial_check(struct trial *trial);

/* Returns whether every byte of both buffers is right, for a call that may have a deliberate
 * mistake. With `partly`, bytes of the receive buffer that the call left untouched count as right
 * too. */
bool trial_is_right(struct trial *trial, bool partly);

/* Waits for the request and checks. */
void trial_finish(struct trial *trial);

/* Frees the datatypes and the operation, which is legal at any time after the call. */
void trial_free_handles(struct trial *trial);

void trial_destroy(struct trial *trial);

/* Creates, starts, finishes and destroys a trial. A persistent call is started twice. */
void trial_run(const struct call_spec *spec);

/* trial_begin() creates a trial and starts it. trial_end() finishes and destroys it. */
void trial_begin(struct trial *trial, const struct call_spec *spec);
void trial_end(struct trial *trial);

/* Runs `calls` random trials on the communicator. */
void try_communicator(MPI_Comm comm, uint64_t seed, int calls);

/* Draws a call of any collective, with blocks of up to `most` values. Ranks that pass the same seed
 * get calls that match. */
struct call_spec call_spec_at_random(MPI_Comm comm, uint64_t seed, ptrdiff_t most);

/* Draws a call as call_spec_at_random() does, but of the given collective. */
struct call_spec call_spec_for(enum collective collective, MPI_Comm comm, uint64_t seed,
                               ptrdiff_t most);

/* Makes the MPI call, with these arguments. */
int trial_invoke(struct trial *trial, const struct side_arguments *send,
                 const struct side_arguments *receive);

#endif
