/* Preloaded, this counts the allocations whose caller lies in choir's library.
 *
 *   TEST_SLOW_CLOCK   if set, choir's clock for long waits runs a hundred times slower */
#include "allocations.h"

#include "caller.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static atomic_long allocations;
static void *_Atomic latest_site;

long allocations_by_choir(void **last_site)
{
    *last_site = latest_site;
    return allocations;
}

static void note(void *site)
{
    if (is_choir(site)) {
        latest_site = site;
        allocations++;
    }
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int failure = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC_COARSE && is_choir(__builtin_return_address(0)) &&
        getenv("TEST_SLOW_CLOCK"))
        *now =
            (struct timespec){now->tv_sec / 100, now->tv_sec % 100 * 10000000 + now->tv_nsec / 100};
    return failure;
}

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* dlsym may allocate, so these go to glibc's own names. */
void *glibc_malloc(size_t) __asm__("__libc_malloc");
void *glibc_calloc(size_t, size_t) __asm__("__libc_calloc");
void *glibc_realloc(void *, size_t) __asm__("__libc_realloc");
void *glibc_memalign(size_t, size_t) __asm__("__libc_memalign");

#define COUNTED(type, name, parameters, real) \
    type name parameters                      \
    {                                         \
        note(__builtin_return_address(0));    \
        return real;                          \
    }

// clang-format off
COUNTED(void *, malloc, (size_t bytes), glibc_malloc(bytes))
COUNTED(void *, calloc, (size_t count, size_t each), glibc_calloc(count, each))
COUNTED(void *, realloc, (void *old, size_t bytes), glibc_realloc(old, bytes))
COUNTED(void *, aligned_alloc, (size_t unit, size_t bytes), glibc_memalign(unit, bytes))
COUNTED(void *, memalign, (size_t unit, size_t bytes), glibc_memalign(unit, bytes))
COUNTED(int, posix_memalign, (void **memory, size_t unit, size_t bytes),
        (*memory = glibc_memalign(unit, bytes)) ? 0 : ENOMEM)
COUNTED(void *, reallocarray, (void *old, size_t count, size_t each),
        NEXT(reallocarray)(old, count, each))
COUNTED(char *, strdup, (const char *text), NEXT(strdup)(text))
// clang-format on
