/* Access to the host: the MPI library that the program is linked with. choir itself links no MPI,
 * since libraries that share an ABI differ in their sonames. It calls the host through one table of
 * function pointers, `host`, which is filled at run time. Include this header in place of mpi.h. */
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
/* Open MPI's predefined handles are addresses of its global variables, and a reference to one would
 * keep a process without MPI from loading choir. So each use of such a handle is turned into a
 * dlsym(). That is slow: hot code takes the handles from `host` instead. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)host_global(#global))
#endif

#ifdef OPEN_MPI
#define HOST_IS_OPEN_MPI true
#else
#define HOST_IS_OPEN_MPI false
#endif

struct host {

/* One pointer for each function: host.Bcast, for example, is the host's own PMPI_Bcast. */
#define X(name) __typeof__(PMPI_##name) *name;
    HOST_FUNCTIONS(X)
#undef X
    MPI_Comm world, self, comm_null;
    MPI_Datatype byte, datatype_null;
    MPI_Op op_null;
    MPI_Request request_null;
};

extern HIDDEN struct host host;

/* Fills `host` from the MPI library that is loaded. Returns false, with an error message, if there
 * is none, or if it has another ABI or lacks a function. In the latter cases host_function() still
 * finds that library's functions. */
bool host_open(struct error_message *error_message);

/* Looks up a function that not every host has. Returns NULL if this one lacks it. */
void *host_function(const char *name);

/* Returns the address of one of the host's global variables, or NULL. If the executable has its own
 * copy of the variable, this is that copy, which is the one that the host uses. */
void *host_global(const char *name);

/* Whether the process has loaded a shared library whose path contains `name`. */
bool host_has_loaded(const char *name);

/* Passes an error, if it is one, to the communicator's handler, and returns it. */
static inline int host_raise(MPI_Comm comm, int error)
{
    if (error)
        host.Comm_call_errhandler(comm, error);
    return error;
}

/* Returns the maximum of `value` over all ranks of `comm`. Collective. */
static inline int host_highest(MPI_Comm comm, int value)
{
    host.Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, comm);
    return value;
}

/* Aborts the job. It also exits, because MVAPICH's MPI_Abort returns once it has told the
 * launcher. */
static inline _Noreturn void host_abort(int status)
{
    host.Abort(host.world, status);
    _Exit(status);
}

/* Attribute copy callbacks that copy nothing, so that a duplicate does not inherit choir's
 * attributes. choir sets attributes to learn when a handle is freed: a free may bypass its
 * wrappers, and the host may reuse the handle at once, but an attribute's delete callback sees
 * every free. */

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
