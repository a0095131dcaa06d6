/* A trial is one collective call, of any kind, that makes its own input and checks every byte of
 * its buffers afterwards. */
#ifndef CHOIR_TESTS_TRIAL_H
#define CHOIR_TESTS_TRIAL_H

#include "harness/side.h"

struct plan {
    /* The same on all ranks. */
    MPI_Comm comm;
    enum collective collective;
    enum form form;
    enum values values;
    /* Values in a block; where blocks may differ, in the largest. A multiple of GRAIN if any rank
     * has a layout, and 0 if one has LAYOUT_EMPTY. */
    ptrdiff_t amount;
    bool even; /* blocks that may differ do not */
    int root;
    bool in_place;
    uint64_t seed;

    /* Each rank's own. A reduction uses the receive layout for both, the same on all ranks, and
     * has a layout only with a user operation. */
    enum layout_kind send_layout, receive_layout;
    bool large; /* the _c call, where the host has one */
    bool nulls; /* for the arguments that MPI ignores */
};

struct trial {
    struct plan plan;
    int rank, ranks;
    struct side send, receive;
    MPI_Op operation;
    MPI_Request request;
    uint64_t round;
};

/* Makes the buffers, and a persistent call's request. Returns MPI's error code. With the option
 * predefined=1, a user operation gives way to MPI_SUM unless the call blocks. */
int trial_create(struct trial *trial, const struct plan *plan);

/* Writes new input, and makes the call or starts the request. Returns MPI's error code. */
int trial_start(struct trial *trial);

/* The same with whatever the buffers hold, for a call whose result will not be checked. */
int trial_repeat(struct trial *trial);

/* Only writes new input, for a caller that starts the request itself. */
void trial_refill(struct trial *trial);

/* After completion: fails unless all is right. */
void trial_check(struct trial *trial);

/* The same as a question, for a call that may be a mistake. With `partly`, bytes that are as they
 * were before pass too. */
bool trial_is_right(struct trial *trial, bool partly);

/* Waits for the request and checks. */
void trial_finish(struct trial *trial);

/* Frees the datatypes and the operation, which is legal at any time after the call. */
void trial_free_handles(struct trial *trial);

void trial_destroy(struct trial *trial);

/* All of the above; a persistent call is started twice. */
void trial_run(const struct plan *plan);

/* Creates and starts, and finishes and destroys. */
void trial_begin(struct trial *trial, const struct plan *plan);
void trial_end(struct trial *trial);

/* Runs some plans drawn at random. */
void try_communicator(MPI_Comm comm, uint64_t seed, int calls);

/* Any call with blocks of up to `most` values. Ranks with equal seeds get plans that fit. */
struct plan plan_at_random(MPI_Comm comm, uint64_t seed, ptrdiff_t most);

/* The same for one collective. */
struct plan plan_for(enum collective collective, MPI_Comm comm, uint64_t seed, ptrdiff_t most);

/* Makes the MPI call, with these arguments. */
int trial_invoke(struct trial *trial, const struct side_arguments *send,
                 const struct side_arguments *receive);

#endif
