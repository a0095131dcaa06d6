/* The host: the MPI library that the program brought. choir links no MPI, since hosts that share
 * an ABI differ in their sonames, and reaches it through this one table. Include this header in
 * place of mpi.h. */
#ifndef CHOIR_HOST_HOST_H
#define CHOIR_HOST_HOST_H

#include "base/compiler.h"
#include "text/error.h"

#pragma GCC visibility push(default)
#include <mpi.h>
#pragma GCC visibility pop

#include "host/functions.h"

#include <stdlib.h>

#include <stddef.h>

#ifdef OPEN_MPI
/* Open MPI's predefined handles are addresses of its globals, and naming one would stop a process
 * without MPI from loading us. Each use is a search: hot code takes them from `host`. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)host_global(#global))
#endif

#ifdef OPEN_MPI
#define HOST_IS_OPEN_MPI true
#else
#define HOST_IS_OPEN_MPI false
#endif

struct host {
    /* host.Bcast is the host's own PMPI_Bcast. */
#define X(name) __typeof__(PMPI_##name) *name;
    HOST_FUNCTIONS(X)
#undef X
    MPI_Comm world, self, comm_null;
    MPI_Datatype byte, datatype_null;
    MPI_Op op_null;
    MPI_Request request_null;
};

extern HIDDEN struct host host;

/* Fills the table from the MPI library that is loaded. False if there is none of our ABI;
 * host_function() then still finds the functions of another. */
bool host_open(struct error_message *error_message);

/* A function of the host's that not every host has, or NULL. */
void *host_function(const char *name);

/* The live copy of one of the host's variables, or NULL. */
void *host_global(const char *name);

/* Whether the process has a library with this in its path. */
bool host_has_loaded(const char *name);

/* Passes an error, if it is one, to the communicator's handler, and returns it. */
static inline int host_raise(MPI_Comm comm, int error)
{
    if (error)
        host.Comm_call_errhandler(comm, error);
    return error;
}

/* Collective: the highest of the ranks' values. */
static inline int host_highest(MPI_Comm comm, int value)
{
    host.Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, comm);
    return value;
}

/* MVAPICH's MPI_Abort returns once it has told the launcher. */
static inline _Noreturn void host_abort(int status)
{
    host.Abort(host.world, status);
    _Exit(status);
}

/* A handle may be freed where no wrapper of ours sees it, and the host reuses it at once. Only an
 * attribute's delete callback sees every end. These keep our attributes from being copied. */

#define COPY_NOTHING(name, Handle)                                                       \
    static inline int name(Handle handle, int key, void *state, void *value, void *copy, \
                           int *kept)                                                    \
    {                                                                                    \
        (void)handle, (void)key, (void)state, (void)value, (void)copy;                   \
        *kept = false;                                                                   \
        return MPI_SUCCESS;                                                              \
    }

COPY_NOTHING(copy_no_comm_attribute, MPI_Comm)
COPY_NOTHING(copy_no_type_attribute, MPI_Datatype)

#endif
