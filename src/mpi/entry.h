/* How an MPI function becomes ours.
 *
 * We export both its names. Fortran bindings and profilers call PMPI_X, so that name is the real
 * door. MPI_X leads to the next MPI_X when that is a profiler's, which would otherwise be silenced,
 * and the profiler comes back through PMPI_X. */
#ifndef CHOIR_MPI_ENTRY_H
#define CHOIR_MPI_ENTRY_H

#include "base/speed.h"
#include "host/host.h"

#include <stdatomic.h>

typedef void any_function(void);

/* Makes sure that `host` is filled, or ends the process with a message. */
void entry_open(void);

/* A profiler's function of that name, or else `ours`. It opens the host too. */
any_function *entry_next(const char *name, any_function *ours);

/* A function that not every host has, by either of two names; for a missing one, a function that
 * says so and returns an error. */
any_function *entry_optional(const char *name, const char *other_name);

#define EXPORTED __attribute__((visibility("default")))

/* Evaluates `search` at the first call only. */
#define FOUND_ONCE(type, search)                                                      \
    __extension__({                                                                   \
        static any_function *_Atomic found;                                           \
        any_function *function = atomic_load_explicit(&found, memory_order_acquire);  \
        if (UNLIKELY(!function))                                                      \
            atomic_store_explicit(&found, function = (search), memory_order_release); \
        (__typeof__(type) *)function;                                                 \
    })

#define DOOR(name, search, body, parameters, arguments) \
    EXPORTED int name parameters;                       \
    int name parameters                                 \
    {                                                   \
        return FOUND_ONCE(body, search) arguments;      \
    }

#ifdef CHOIR_SIMULATED
/* SimGrid's own PMPI functions are linked into the same program. */
#define DOORS(name, body, parameters, arguments) \
    DOOR(name, (entry_open(), (any_function *)(body)), body, parameters, arguments)
#else
#define DOORS(name, body, parameters, arguments)                                       \
    DOOR(name, entry_next(#name, (any_function *)(body)), body, parameters, arguments) \
    DOOR(P##name, (entry_open(), (any_function *)(body)), body, parameters, arguments)
#endif

/* Followed by the function's body. */
#define ENTRY(name, parameters, arguments)               \
    static int our_##name parameters;                    \
    DOORS(MPI_##name, our_##name, parameters, arguments) \
    static int our_##name parameters

/* The host's version of a function for which ENTRY() has been used, and which is not in `host`. */
#define HOSTS_OWN(name) FOUND_ONCE(our_##name, entry_optional("PMPI_" #name, "PMPIX_" #name))

#endif
