/* The macros that define choir's version of an MPI function.
 *
 * choir exports both names of the function. Fortran bindings and profilers call PMPI_X, so that
 * name is the real entry point. MPI_X leads there too, unless the next library with an MPI_X is a
 * profiler. Then it leads to the profiler, which would otherwise never see the call, and which
 * comes back through PMPI_X. */
#ifndef CHOIR_MPI_ENTRY_H
#define CHOIR_MPI_ENTRY_H

#include "host/host.h"
#include "loading/entry_point.h"

/* Finds the host and fills the table `host`, the first time that it is called. Returns whether that
 * has succeeded. If the host has another ABI, a notice says so, and the host gets every call
 * untouched. A serial program may have no host, but stand-ins for a few MPI functions. Those get
 * their calls without a notice. */
bool entry_open(void);

/* Looks up a function that not every host has, by either of two names. If the host lacks it,
 * returns a function that says so and raises an error. */
any_function *entry_optional(const char *name, const char *other_name);

/* Evaluates `search` the first time only, and yields its result as a pointer to a function of
 * `type`. */
#define FOUND_ONCE(type, search)                                                      \
    __extension__({                                                                   \
        static any_function *_Atomic found;                                           \
        any_function *function = atomic_load_explicit(&found, memory_order_acquire);  \
        if (UNLIKELY(!function))                                                      \
            atomic_store_explicit(&found, function = (search), memory_order_release); \
        (__typeof__(type) *)function;                                                 \
    })

#ifdef CHOIR_SIMULATED
/* SimGrid's own PMPI functions are linked into the same program, so only the MPI names are defined.
 * SimGrid has none of the optional functions, so the compiler drops their bodies. */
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

/* Defines MPI_name and PMPI_name, and is followed by their body. `parameters` is the parameter list
 * in parentheses, and `arguments` the list of their names. OPTIONAL_ENTRY() is for the functions
 * that MPI 4 added, which a program finds only if the host has them. */
#define ENTRY(name, parameters, arguments)          \
    static int our_##name parameters;               \
    ENTRY_POINTS(MPI_##name, our_##name, arguments) \
    static int our_##name parameters
#define OPTIONAL_ENTRY(name, parameters, arguments)          \
    static int our_##name parameters;                        \
    OPTIONAL_ENTRY_POINTS(MPI_##name, our_##name, arguments) \
    static int our_##name parameters

/* The host's version of a function that has been defined by ENTRY() but is not in the table
 * `host`. */
#define HOST_VERSION_OF(name) FOUND_ONCE(our_##name, entry_optional("PMPI_" #name, "PMPIX_" #name))

#endif
