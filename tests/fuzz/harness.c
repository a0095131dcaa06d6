/* Implements harness.h. */
#include "harness.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *file_holding(const void *data, size_t size)
{
    static char path[32];
    static int descriptor = -1;
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    return path;
}

void require_place_and_cause(const struct error_message *error, const char *path)
{
    const char *named = strstr(error->text, path);
    require(named && strlen(named) > strlen(path) + strlen(": "));
}
