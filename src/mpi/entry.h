/* How an MPI function becomes ours.
 *
 * We export both its names. Fortran bindings and profilers call PMPI_X, so that name is the real
 * entry point. MPI_X leads to the next MPI_X when that is a profiler's, which would otherwise be
 * silenced, and the profiler comes back through PMPI_X. */
#ifndef CHOIR_MPI_ENTRY_H
#define CHOIR_MPI_ENTRY_H

#include "host/host.h"
#include "loading/entry_point.h"

/* Whether `host` is filled. If the host has another ABI, a notice says so, and it gets every call
 * untouched. A serial program may have no host, and stand-ins for a few of its functions.
 * Those get their calls in silence. */
bool entry_open(void);

/* A function that not every host has, by either of two names; for a missing one, a function that
 * says so and returns an error. */
any_function *entry_optional(const char *name, const char *other_name);

/* Evaluates `search` at the first call only. */
#define FOUND_ONCE(type, search)                                                      \
    __extension__({                                                                   \
        static any_function *_Atomic found;                                           \
        any_function *function = atomic_load_explicit(&found, memory_order_acquire);  \
        if (UNLIKELY(!function))                                                      \
            atomic_store_explicit(&found, function = (search), memory_order_release); \
        (__typeof__(type) *)function;                                                 \
    })

#ifdef CHOIR_SIMULATED
/* SimGrid's own PMPI functions are linked into the same program. It has none of the optional ones,
 * so the compiler drops their bodies. */
#define ENTRY_POINTS(name, body, arguments) ENTRY_POINT(name, body, arguments)
#define OPTIONAL_ENTRY_POINTS(name, body, arguments) \
    __attribute__((unused)) static __typeof__(body) body;
#else
#define ENTRY_POINTS(name, body, arguments) \
    ENTRY_POINT(name, body, arguments) ENTRY_POINT(P##name, body, arguments)
#define OPTIONAL_ENTRY_POINTS(name, body, arguments)       \
    OPTIONAL_ENTRY_POINT(name, "P" #name, body, arguments) \
    OPTIONAL_ENTRY_POINT(P##name, "P" #name, body, arguments)
#endif

/* Each is followed by the function's body. The second is for those that MPI 4 added. */
#define ENTRY(name, parameters, arguments)          \
    static int our_##name parameters;               \
    ENTRY_POINTS(MPI_##name, our_##name, arguments) \
    static int our_##name parameters
#define OPTIONAL_ENTRY(name, parameters, arguments)          \
    static int our_##name parameters;                        \
    OPTIONAL_ENTRY_POINTS(MPI_##name, our_##name, arguments) \
    static int our_##name parameters

/* The host's version of a function for which ENTRY() has been used, and which is not in `host`. */
#define HOST_VERSION_OF(name) FOUND_ONCE(our_##name, entry_optional("PMPI_" #name, "PMPIX_" #name))

#endif
