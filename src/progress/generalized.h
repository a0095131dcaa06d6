/* The host's generalized requests, which stand for nonblocking calls of ours. */
#ifndef CHOIR_PROGRESS_GENERALIZED_H
#define CHOIR_PROGRESS_GENERALIZED_H

#include "host/host.h"

#include <stdatomic.h>
#include <stdbool.h>

void generalized_open(void);

/* One whose result is `*error`, which the host frees with it; or success, for NULL. */
int generalized_create(atomic_int *error, MPI_Request *handle);
void generalized_complete(MPI_Request handle);

extern HIDDEN _Thread_local bool generalized_are_polled;

/* Makes a Test call of the host's for a caller that drives the tasks itself. */
#define WITHOUT_POLLS(test)             \
    __extension__({                     \
        generalized_are_polled = true;  \
        int result = test;              \
        generalized_are_polled = false; \
        result;                         \
    })

/* Sets what a finished collective's status holds. Takes MPI_STATUS_IGNORE. */
void status_clear(MPI_Status *status);

#endif
