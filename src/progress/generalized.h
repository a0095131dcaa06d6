/* Generalized requests (MPI_Grequest_start) for the nonblocking calls that choir runs. The program
 * can pass such a handle to any of the host's Wait and Test functions. */
#ifndef CHOIR_PROGRESS_GENERALIZED_H
#define CHOIR_PROGRESS_GENERALIZED_H

#include "host/host.h"

#include <stdatomic.h>
#include <stdbool.h>

/* Looks up MPICH's extension for generalized requests with poll callbacks. Call it at start-up. */
void generalized_open(void);

/* Creates a request, and returns an MPI error code. The program's Wait or Test will return
 * `*error`, which must come from malloc() and is freed with the request. If `error` is NULL, they
 * return MPI_SUCCESS. */
int generalized_create(atomic_int *error, MPI_Request *handle);
void generalized_complete(MPI_Request handle);

/* While this is set, the requests' poll callbacks do nothing in this thread. */
extern HIDDEN _Thread_local bool generalized_skips_polls;

/* Evaluates `test`, a call of one of the host's Test functions, with the poll callbacks disabled.
 * This is for callers that advance the tasks themselves. */
#define WITHOUT_POLLS(test)              \
    __extension__({                      \
        generalized_skips_polls = true;  \
        int result = test;               \
        generalized_skips_polls = false; \
        result;                          \
    })

/* Fills in the empty status that a finished collective has. Accepts MPI_STATUS_IGNORE. */
void status_clear(MPI_Status *status);

#endif
