/* The requests of the nonblocking and persistent calls that choir runs. The program always gets a
 * handle of the host's, so the handle works in every language binding and in any array of requests:
 *
 * - A nonblocking call has a generalized request, which the host's own Wait and Test can finish.
 * - A persistent call has an inactive persistent request of the host's, which is never started.
 *   choir's wrappers of Start, Wait and Test look the handle up here to find the call.
 *
 * The wrappers also look up two sorts of nonblocking call. One is a call that has failed, since the
 * host would pass its error to the handler of MPI_COMM_WORLD. The other is a call with lists of
 * counts on Open MPI 5 or later, whose Fortran bindings would write into a generalized request. */
#ifndef CHOIR_PROGRESS_REQUEST_H
#define CHOIR_PROGRESS_REQUEST_H

#include "progress/generalized.h"
#include "progress/queue.h"

struct request {
    /* Must come first: queued calls are cast to their requests. */
    struct call call;
    MPI_Request handle;
    /* `handle` is a generalized request, and not an inactive persistent one. */
    bool generalized;
    /* These two are maintained only for requests that the wrappers look up. A request is active
     * from its start until a Wait or Test has told the program that it has finished. */
    bool active;
    atomic_bool finished;
    /* A datatype that only the inactive request refers to, so that its deletion shows that the host
     * has freed the request. */
    MPI_Datatype sentinel;
    /* The messages of a preposted call (call/preposted.h). NULL until the struct has served one. */
    struct preposted *messages;
    struct request *next_spare;
};

/* The requests that the wrappers must look up, by handle, and how many of them are active. */
extern struct handle_map requests;
extern atomic_int requests_active;

/* Sets the module up at start-up. Returns false if the host fails. */
bool requests_open(void);

/* Promises that only one thread at a time calls MPI, which makes the pool of requests cheaper. */
void requests_expect_one_thread(void);

/* Frees the attribute key that requests_open() made. */
void requests_close(void);

/* Creates a nonblocking or persistent call of a plan, and stores its handle in `*given->request`. A
 * nonblocking call is also started. A persistent call takes over its plan's context, unless this
 * fails. Returns an MPI error code. */
int request_create(struct plan *plan, const struct arguments *given);

/* Returns the request behind a handle, or NULL if it is not one that the wrappers must look up. */
static inline struct request *request_find(MPI_Request handle)
{
    return handle_find(&requests, (uintptr_t)handle);
}

static inline bool request_finished(struct request *request)
{
    return atomic_load_explicit(&request->finished, memory_order_acquire);
}

/* Implements MPI_Start. An error is passed to the communicator's handler, and returned. */
int request_start(struct request *request);

/* Waits until an active call has finished. */
void request_await(struct request *request);

/* Makes a finished call inactive. Unless the call is persistent, also frees it and sets `*handle`
 * to null. Returns the call's result, after passing an error to the communicator's handler. */
int request_retire(struct request *request, MPI_Request *handle);

/* Implements MPI_Request_free. If the call is active, this first waits for it to finish. */
int request_free(struct request *request, MPI_Request *handle);

#endif
