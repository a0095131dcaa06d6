/* Macros that define the exported MPI functions. Such an entry point does nothing but jump to a
 * target, which is looked up at its first call. It uses no MPI type, so it can pass a call on to a
 * library of any ABI. */
#ifndef CHOIR_LOADING_ENTRY_POINT_H
#define CHOIR_LOADING_ENTRY_POINT_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdint.h>

typedef void any_function(void);

/* Each library that has entry points defines the next two functions for itself.
 *
 * entry_target() returns the function to which a call of `name` from the address `caller` goes.
 * `ours` is choir's implementation, if this library has one. The result is also stored in `cache`
 * if it holds for every caller. */
any_function *entry_target(const char *name, any_function *ours, const void *caller,
                           any_function *_Atomic *cache);
/* Returns `function` if the host has that name, and NULL otherwise. The loader calls this, through
 * an ifunc resolver. */
HIDDEN void *entry_if_host_has(const char *name, void *function);

/* Hides all optional entry points, so that neither the loader nor dlsym() finds them any more. */
void entry_points_withdraw(void);

#define EXPORTED __attribute__((visibility("default")))

// clang-format off
/* WORDS(a, b, ...) declares each parameter as a whole register, since another ABI's handles may be
 * wider than ours. */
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

/* An entry point is one jump through a pointer. At first that points to a function which calls
 * entry_target() to find the real target. */
#define ENTRY_POINT_BODY(name, body, arguments)                                            \
    static int first_##name WORDS arguments;                                               \
    static any_function *_Atomic target_##name = (any_function *)first_##name;             \
    static int first_##name WORDS arguments                                                \
    {                                                                                      \
        any_function *target = entry_target(#name, (any_function *)body,                   \
                                            __builtin_return_address(0), &target_##name);  \
        return ((__typeof__(first_##name) *)target)arguments;                              \
    }                                                                                      \
    int entry_point_##name WORDS arguments                                                 \
    {                                                                                      \
        any_function *target = atomic_load_explicit(&target_##name, memory_order_acquire); \
        return ((__typeof__(first_##name) *)target)arguments;                              \
    }

/* Exports `name`, with `body` as choir's implementation. `arguments` is a list of parameter names
 * in parentheses. */
#define ENTRY_POINT(name, body, arguments)                          \
    EXPORTED int entry_point_##name WORDS arguments __asm__(#name); \
    ENTRY_POINT_BODY(name, body, arguments)

/* Exports an entry point that dlsym() and weak references find only if the host has the function,
 * since programs such as mpi4py call whatever they find. It is an indirect function, with a plain
 * twin for the libraries that the loader binds too early for that: see early_binding.c. Each new
 * binding resets the cached target, because the library that is being bound may have brought
 * another definition. `host_symbol` is the name that the host must define, as a string. */
#define OPTIONAL_ENTRY_POINT(name, host_symbol, body, arguments)                               \
    static int entry_point_##name WORDS arguments;                                             \
    ENTRY_POINT_BODY(name, body, arguments)                                                    \
    __attribute__((                                                                            \
        used, no_sanitize("address",                                                           \
                          "thread"))) static __typeof__(entry_point_##name) *find_##name(void) \
    {                                                                                          \
        *(any_function *volatile *)&target_##name = (any_function *)first_##name;              \
        return entry_if_host_has(host_symbol, (void *)entry_point_##name);                     \
    }                                                                                          \
    EXPORTED int optional_##name WORDS arguments __attribute__((ifunc("find_" #name)));        \
    EXPORTED int bound_##name WORDS arguments __attribute__((alias("entry_point_" #name)));    \
    __asm__(".symver optional_" #name ", " #name "@@choir_optional\n"                          \
            ".symver bound_" #name ", " #name "@choir_bound");

#endif
