#include "mpi/entry.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static void open_host(void)
{
    struct complaint complaint;
    if (host_open(&complaint))
        return;
    notice("%s", complaint.text);
    exit(EXIT_FAILURE);
}

void entry_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_host);
}

any_function *entry_next(const char *name, any_function *ours)
{
    entry_open();
    void *next = dlsym(RTLD_NEXT, name);
    return next && next != host_function(name) ? (any_function *)next : ours;
}

static int missing(void)
{
    notice("the program called a function that its MPI library does not have");
    return host_raise(host.world, MPI_ERR_OTHER);
}

any_function *entry_optional(const char *name, const char *other_name)
{
    void *function = host_function(name);
    function = function ? function : host_function(other_name);
    return function ? (any_function *)function : (any_function *)missing;
}
