/* A machine and a host that may have GPUs, for a program that has not loaded a runtime yet.
 *
 *   TEST_DEVICE       a device file that can be opened
 *   TEST_HOST_TAKES   "cuda" or "ze": the memory that the host says it takes */
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static int is_set_to(const char *name, const char *text)
{
    const char *value = getenv(name);
    return value && strcmp(value, text) == 0;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    unsigned mode = va_arg(rest, unsigned);
    va_end(rest);
    return openat(AT_FDCWD, is_set_to("TEST_DEVICE", path) ? "/dev/null" : path, flags, mode);
}

int MPIX_Query_cuda_support(void);
int MPIX_Query_ze_support(void);

int MPIX_Query_cuda_support(void)
{
    return is_set_to("TEST_HOST_TAKES", "cuda");
}

int MPIX_Query_ze_support(void)
{
    return is_set_to("TEST_HOST_TAKES", "ze");
}
