/* Preloaded, this makes calls from choir's own code fail, and no others.
 *
 *   TEST_FAULT_RANK   the rank that suffers; all, if unset
 *   TEST_FAULT_NAME   every call of this function fails
 *   TEST_FAULT_SITE   the first call from the Nth place in the code fails
 *   TEST_FAULT_CALL   the Nth call fails
 *   TEST_FAULT_LATE   if set, the probe of single copy at start-up never fails
 *
 * It writes a line to standard error for each fault, each shared-memory mapping that choir creates,
 * and each read from another process. */
#include "caller.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <unistd.h>

static long number(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : -1;
}

static bool is_due(const char *name, void *site)
{
    static void *sites[1024];
    static long site_count, calls;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    const char *failing = getenv("TEST_FAULT_NAME");
    pthread_mutex_lock(&mutex);
    bool due = ++calls == number("TEST_FAULT_CALL") || (failing && strcmp(failing, name) == 0);
    long known = 0;
    while (known < site_count && sites[known] != site)
        known++;
    if (known == site_count && site_count < 1024) {
        sites[site_count++] = site;
        due |= site_count == number("TEST_FAULT_SITE");
    }
    pthread_mutex_unlock(&mutex);
    return due;
}

static bool fails(const char *name, void *site, int cause)
{
    if (!is_choir(site))
        return false;
    long victim = number("TEST_FAULT_RANK");
    if (victim >= 0 && victim != number("OMPI_COMM_WORLD_RANK") && victim != number("PMI_RANK"))
        return false;
    if (!is_due(name, site))
        return false;
    Dl_info place;
    dladdr(site, &place);
    fprintf(stderr, "fault: %s from %s+%#tx\n", name, place.dli_fname,
            (char *)site - (char *)place.dli_fbase);
    errno = cause;
    return true;
}

#define FAILS(name, cause) fails(#name, __builtin_return_address(0), cause)
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* dlsym may allocate, so these go to glibc's own names. */
void *glibc_malloc(size_t) __asm__("__libc_malloc");
void *glibc_calloc(size_t, size_t) __asm__("__libc_calloc");
void *glibc_realloc(void *, size_t) __asm__("__libc_realloc");
void *glibc_memalign(size_t, size_t) __asm__("__libc_memalign");

#define MOCK(type, name, parameters, cause, failure, real) \
    type name parameters                                   \
    {                                                      \
        return FAILS(name, cause) ? failure : real;        \
    }

// clang-format off
MOCK(void *, malloc, (size_t bytes), ENOMEM, NULL, glibc_malloc(bytes))
MOCK(void *, calloc, (size_t count, size_t each), ENOMEM, NULL, glibc_calloc(count, each))
MOCK(void *, realloc, (void *old, size_t bytes), ENOMEM, NULL, glibc_realloc(old, bytes))
MOCK(void *, aligned_alloc, (size_t unit, size_t bytes), ENOMEM, NULL, glibc_memalign(unit, bytes))
MOCK(void *, reallocarray, (void *old, size_t count, size_t each), ENOMEM, NULL,
     NEXT(reallocarray)(old, count, each))
MOCK(char *, strdup, (const char *text), ENOMEM, NULL, NEXT(strdup)(text))
MOCK(void *, shmat, (int id, const void *at, int flags), ENOMEM, (void *)-1,
     NEXT(shmat)(id, at, flags))
MOCK(int, shmctl, (int id, int command, struct shmid_ds *facts), EACCES, -1,
     NEXT(shmctl)(id, command, facts))
MOCK(int, sched_getaffinity, (pid_t process, size_t bytes, cpu_set_t *cores), EINVAL, -1,
     NEXT(sched_getaffinity)(process, bytes, cores))
MOCK(FILE *, fopen, (const char *path, const char *mode), EMFILE, NULL, NEXT(fopen)(path, mode))
MOCK(int, fsync, (int file), EIO, -1, NEXT(fsync)(file))
MOCK(int, rename, (const char *from, const char *to), EACCES, -1, NEXT(rename)(from, to))
MOCK(int, pthread_create,
     (pthread_t *thread, const pthread_attr_t *how, void *(*body)(void *), void *argument), EAGAIN,
     EAGAIN, NEXT(pthread_create)(thread, how, body, argument))
// clang-format on

int shmget(key_t key, size_t bytes, int flags)
{
    int id = FAILS(shmget, ENOSPC) ? -1 : NEXT(shmget)(key, bytes, flags);
    if (id >= 0 && is_choir(__builtin_return_address(0)))
        fprintf(stderr, "mapping: %d %zu %o\n", id, bytes, flags & 0777);
    return id;
}

ssize_t process_vm_readv(pid_t process, const struct iovec *to, unsigned long tos,
                         const struct iovec *from, unsigned long froms, unsigned long flags)
{
    if (!(getenv("TEST_FAULT_LATE") && to->iov_len <= 8) && FAILS(process_vm_readv, EPERM))
        return -1;
    ssize_t bytes = NEXT(process_vm_readv)(process, to, tos, from, froms, flags);
    if (is_choir(__builtin_return_address(0)))
        fprintf(stderr, "single copy: %zd\n", bytes);
    return bytes;
}
