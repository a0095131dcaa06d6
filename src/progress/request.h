/* The requests of our nonblocking and persistent calls. Each is a handle of the host's, so it works
 * in every language and in any array:
 *
 * - A nonblocking call has a generalized request, which the host's own Wait and Test can finish.
 * - A persistent call has an inactive request of the host's that is never started. The wrappers of
 *   Start, Wait and Test look here for the call behind it.
 *
 * Two kinds of nonblocking call are looked up too: one that has failed, since the host would take
 * its error to the world's handler; and one whose request Open MPI's Fortran bindings would write
 * to. */
#ifndef CHOIR_PROGRESS_REQUEST_H
#define CHOIR_PROGRESS_REQUEST_H

#include "progress/generalized.h"
#include "progress/queue.h"

struct request {
    struct call call;
    MPI_Request handle;
    bool generalized;
    bool active; /* from a start until the program has seen it finish */
    atomic_bool finished;
    MPI_Datatype witness;
    struct at_once *messages; /* see call/at_once.h; else NULL */
    struct request *next_spare;
};

/* Those that the wrappers must look up, and how many of them are active. */
extern struct handle_map requests;
extern atomic_int requests_active;

/* False if the host fails. */
bool requests_open(void);
void requests_expect_one_thread(void);
void requests_close(void);

/* Makes a call of a plan, and gives the program its handle. A nonblocking call is started. A
 * persistent one takes its plan's context along, unless this fails. */
int request_create(struct plan *plan, const struct arguments *given);

static inline struct request *request_find(MPI_Request handle)
{
    return handle_find(&requests, (uintptr_t)handle);
}

static inline bool request_finished(struct request *request)
{
    return atomic_load_explicit(&request->finished, memory_order_acquire);
}

int request_start(struct request *request);

/* Waits until an active call has finished. */
void request_await(struct request *request);

/* Makes a finished call inactive or, unless it is persistent, frees it and clears `handle`. Returns
 * its result, which has been to the communicator's handler. */
int request_retire(struct request *request, MPI_Request *handle);

/* MPI_Request_free. */
int request_free(struct request *request, MPI_Request *handle);

#endif
