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
#include <unistd.h>

static int is_set_to(const char *name, const char *text)
{
    const char *value = getenv(name);
    return value && strcmp(value, text) == 0;
}

/* A real Open MPI 5 uses this variable in place of its own. So the mock's component name stays in
 * it only from the first query until the device is opened, and the real name is then put back. */
enum {
    NAME_AT = 84,
    NAME_ROOM = 64
};
char opal_accelerator_base_selected_component[1024];
static char *const selected = opal_accelerator_base_selected_component + NAME_AT;
static char real_name[NAME_ROOM];

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    unsigned mode = va_arg(rest, unsigned);
    va_end(rest);
    if (*real_name && is_set_to("TEST_DEVICE", path))
        memcpy(selected, real_name, NAME_ROOM);
    return openat(AT_FDCWD, is_set_to("TEST_DEVICE", path) ? "/dev/null" : path, flags, mode);
}

int MPIX_Query_cuda_support(void);
int MPIX_Query_ze_support(void);

int MPIX_Query_cuda_support(void)
{
    if (getenv("TEST_ACCELERATOR")) {
        /* With no GPU, a real one has selected "null". That shows where the name lies. */
        if (*opal_accelerator_base_selected_component && strcmp(selected, "null") != 0 &&
            access("/dev/nvidiactl", F_OK) != 0)
            abort();
        memcpy(real_name, selected, NAME_ROOM);
        snprintf(selected, NAME_ROOM, "%s", getenv("TEST_ACCELERATOR"));
    }
    return is_set_to("TEST_HOST_TAKES", "cuda");
}

int MPIX_Query_ze_support(void)
{
    return is_set_to("TEST_HOST_TAKES", "ze");
}
