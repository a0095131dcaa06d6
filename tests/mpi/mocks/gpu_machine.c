/* A machine and a host that may have GPUs, for a program that has not loaded a runtime yet.
 *
 *   TEST_DEVICE       a device file that can be opened
 *   TEST_HOST_TAKES   "cuda" or "ze": the memory that the host says it takes
 *   TEST_ACCELERATOR  the component that an Open MPI without a query for it has selected */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_set_to(const char *name, const char *text)
{
    const char *value = getenv(name);
    return value && strcmp(value, text) == 0;
}

/* Open MPI's has its name at this offset, and is no longer than this. It overwrites the name in
 * MPI_Init, so the name is written when the first query is asked. */
enum {
    NAME_AT = 84,
    NAME_ROOM = 64
};
char opal_accelerator_base_selected_component[1024];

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
    if (getenv("TEST_ACCELERATOR"))
        snprintf(opal_accelerator_base_selected_component + NAME_AT, NAME_ROOM, "%s",
                 getenv("TEST_ACCELERATOR"));
    return is_set_to("TEST_HOST_TAKES", "cuda");
}

int MPIX_Query_ze_support(void)
{
    return is_set_to("TEST_HOST_TAKES", "ze");
}
