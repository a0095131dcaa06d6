/* The inside of a run, shared by the engine's files. */
#ifndef CHOIR_ENGINE_STATE_H
#define CHOIR_ENGINE_STATE_H

#include "engine/staging.h"
#include "engine/run.h"
#include "engine/scratch.h"
#include "shm/path.h"

enum {
    NO_STEP = -1
};

struct step_state {
    int unmet;         /* conditions before it may start */
    int first_edge;    /* of those who wait for it to finish: 2 * step + which of its `after` */
    int next_edge[2];  /* in the lists of the steps that it waits for */
    step next_in_line; /* the send or receive that is `behind` it */
    step next_queued;
    step head; /* of a receive: the one whose envelope vouches for it */
    bool started, arrived;
    struct carrier *carrier; /* while it is on its way, if it needs one */
};

struct queue {
    step first, last;
};

struct run {
    const struct algorithm *algorithm;
    struct problem problem;
    struct schedule schedule;
    bool persists, keeps, used;
    struct scratch scratch;
    const void **fold_inputs;

    struct binding binding;
    struct reduction reduction; /* the call's, or that of its partial sums */
    step node_step;             /* that is running, or NO_STEP */
    struct shm_call shm;
    int error;
    struct mismatch mismatch;
    struct carrier *carriers; /* not in use */
    int capacity, admitted, unfinished;
    struct step_state *states;
    bool *finished;
    struct queue messages, local; /* free to start */
    struct queue waiting;         /* for the mailbox or, an extension, for other steps */
    unsigned busy_turns;
    int outstanding;
    MPI_Request *requests;
    step *request_steps;
    int *indices;
};

enum outcome {
    NOT_YET,
    IN_FLIGHT, /* with the host, as the last of run->requests */
    UNDER_WAY, /* the same, but those behind it must wait until all its receives or sends are posted
                */
    FINISHED
};

/* Each returns false without memory. */
bool run_build(struct run *run, bool next_part);
bool run_make_room(struct run *run); /* for the state of all steps so far */

struct cursor step_cursor(const struct run *run, struct span span);

/* Each records a failure in run->error. */
void step_compute(struct run *run, const struct step_record *record);
enum outcome transfer_start(struct run *run, step s);

/* The step's request has completed. Unless it is FINISHED or has failed, `request` is its next
 * one. */
enum outcome transfer_continue(struct run *run, step s, MPI_Request *request);

/* Whether a receive's data may yet turn out to be another call's. */
bool transfer_is_unchecked(const struct run *run, step s);

/* After the host has failed a request: another that has completed may be the envelope that tells
 * why. */
void transfer_explain(struct run *run, step s);

void transfer_cancel(struct run *run, step s, MPI_Request *request);

#endif
