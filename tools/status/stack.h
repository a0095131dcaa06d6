/* Reads another process's stacks with libdw, to tell where it is in its program. A thread may be
 * stopped for as long as that takes, about a millisecond. */
#ifndef CHOIR_TOOLS_STACK_H
#define CHOIR_TOOLS_STACK_H

#include "support/symbols.h"

struct stack_place {
    int error;          /* an errno, if the stack could not be read */
    bool is_incomplete; /* the outer frames are missing, and an MPI call may be among them */
    char mpi_call[48];  /* "MPI_Recv"; "an MPI call" if that has no name; "" for none */
    char place[224];    /* the program's function and line; "" if unknown */
};

/* Returns the place of the first thread that is in an MPI call, or else that of the main thread.
 * `symbols` caches the files that have been read. It starts as NULL, and symbols_free() releases
 * it. */
struct stack_place stack_find(int process, struct symbols **symbols);

#endif
