/* How an MPI function becomes ours.
 *
 * We export both its names. Fortran bindings and profilers call PMPI_X, so that name is the real
 * entry point. MPI_X leads to the next MPI_X when that is a profiler's, which would otherwise be
 * silenced, and the profiler comes back through PMPI_X. */
#ifndef CHOIR_MPI_ENTRY_H
#define CHOIR_MPI_ENTRY_H

#include "base/speed.h"
#include "host/host.h"

#include <stdatomic.h>
#include <stdint.h>

typedef void any_function(void);

/* Whether `host` is filled. If the host has another ABI, a notice says so, and it gets every call
 * untouched. A serial program may have no host, and stand-ins for a few of its functions.
 * Those get their calls in silence. */
bool entry_open(void);

/* Where a call by that name leads: to `ours`, a profiler, a host of another ABI or a stand-in. */
any_function *entry_target(const char *name, any_function *ours);

/* A function that not every host has, by either of two names; for a missing one, a function that
 * says so and returns an error. */
any_function *entry_optional(const char *name, const char *other_name);

/* For the loader: `function` if the host has the function, and else NULL. */
HIDDEN void *entry_if_host_has(const char *name, void *function);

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

// clang-format off
/* An entry point takes whole registers, since another ABI's handles may be longer than ours. */
#define WORDS_1(a) uintptr_t a
#define WORDS_2(a, ...) uintptr_t a, WORDS_1(__VA_ARGS__)
#define WORDS_3(a, ...) uintptr_t a, WORDS_2(__VA_ARGS__)
#define WORDS_4(a, ...) uintptr_t a, WORDS_3(__VA_ARGS__)
#define WORDS_5(a, ...) uintptr_t a, WORDS_4(__VA_ARGS__)
#define WORDS_6(a, ...) uintptr_t a, WORDS_5(__VA_ARGS__)
#define WORDS_7(a, ...) uintptr_t a, WORDS_6(__VA_ARGS__)
#define WORDS_8(a, ...) uintptr_t a, WORDS_7(__VA_ARGS__)
#define WORDS_9(a, ...) uintptr_t a, WORDS_8(__VA_ARGS__)
#define WORDS_10(a, ...) uintptr_t a, WORDS_9(__VA_ARGS__)
#define WORDS_11(a, ...) uintptr_t a, WORDS_10(__VA_ARGS__)
#define TWELFTH(a, b, c, d, e, f, g, h, i, j, k, twelfth, ...) twelfth
#define WORDS(...) \
    (TWELFTH(__VA_ARGS__, WORDS_11, WORDS_10, WORDS_9, WORDS_8, WORDS_7, WORDS_6, WORDS_5, \
             WORDS_4, WORDS_3, WORDS_2, WORDS_1, )(__VA_ARGS__))
// clang-format on

/* An entry point is one jump. The first time, that leads to a function which finds out where to. */
#define ENTRY_POINT_BODY(name, body, arguments)                                                \
    static int first_##name WORDS arguments;                                                   \
    static __typeof__(first_##name) *_Atomic target_##name = first_##name;                     \
    static int first_##name WORDS arguments                                                    \
    {                                                                                          \
        target_##name = (__typeof__(first_##name) *)entry_target(#name, (any_function *)body); \
        return target_##name arguments;                                                        \
    }                                                                                          \
    int entry_point_##name WORDS arguments                                                     \
    {                                                                                          \
        return atomic_load_explicit(&target_##name, memory_order_acquire) arguments;           \
    }

#define ENTRY_POINT(name, body, arguments)                          \
    EXPORTED int entry_point_##name WORDS arguments __asm__(#name); \
    ENTRY_POINT_BODY(name, body, arguments)

/* An entry point that dlsym() and weak references find only if the host has the function, since
 * programs such as mpi4py call whatever they find. It is an indirect function. */
#define OPTIONAL_ENTRY_POINT(name, hosts_name, body, arguments)                         \
    static int entry_point_##name WORDS arguments;                                      \
    ENTRY_POINT_BODY(name, body, arguments)                                             \
    __attribute__((used)) static __typeof__(entry_point_##name) *find_##name(void)      \
    {                                                                                   \
        return entry_if_host_has(hosts_name, (void *)entry_point_##name);               \
    }                                                                                   \
    EXPORTED int optional_##name WORDS arguments __attribute__((ifunc("find_" #name))); \
    __asm__(".symver optional_" #name ", " #name "@@choir_optional");

/* The loader warns when a library that it binds at start-up names an indirect function of a
 * preloaded one. So where such libraries are to be expected there is a plain entry point too, in
 * the oldest version of entry_points.map, which binds their references and which dlsym() passes
 * over. */
#define BOUND_ENTRY_POINT(name, arguments)                                                  \
    EXPORTED int bound_##name WORDS arguments __attribute__((alias("entry_point_" #name))); \
    __asm__(".symver bound_" #name ", " #name "@choir_bound");

#if MPI_VERSION >= 4
#define BOUND_ENTRY_POINT_FOR_C BOUND_ENTRY_POINT
#else
#define BOUND_ENTRY_POINT_FOR_C(name, arguments)
#endif

#ifdef CHOIR_SIMULATED
/* SimGrid's own PMPI functions are linked into the same program. It has none of the optional ones,
 * so the compiler drops their bodies. */
#define ENTRY_POINTS(name, body, arguments) ENTRY_POINT(name, body, arguments)
#define OPTIONAL_ENTRY_POINTS(name, body, arguments) \
    __attribute__((unused)) static __typeof__(body) body;
#else
#define ENTRY_POINTS(name, body, arguments) \
    ENTRY_POINT(name, body, arguments) ENTRY_POINT(P##name, body, arguments)
#define OPTIONAL_ENTRY_POINTS(name, body, arguments)          \
    OPTIONAL_ENTRY_POINT(name, "P" #name, body, arguments)    \
    OPTIONAL_ENTRY_POINT(P##name, "P" #name, body, arguments) \
    BOUND_ENTRY_POINT_FOR_C(name, arguments) BOUND_ENTRY_POINT(P##name, arguments)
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
#define HOSTS_OWN(name) FOUND_ONCE(our_##name, entry_optional("PMPI_" #name, "PMPIX_" #name))

#endif
