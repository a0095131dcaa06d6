/* Finds the host at the first call, and decides where each entry point leads (see
 * loading/entry_point.h). */
#include "mpi/entry.h"

#include "host/simulator.h"
#include "loading/exports.h"
#include "loading/mpi_library.h"
#include "os/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static bool host_fits;
static struct error_message why_not;

static void open_host(void)
{
    host_fits = host_open(&why_not);
    if (!host_fits && host_function("PMPI_Init") && launcher_rank() <= 0)
        notice("%s; the host gets every call", why_not.text);
}

bool entry_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_host);
    return host_fits;
}

/* Is called in place of a function that the host lacks. Without a usable host there is no error
 * handler either, so it then ends the process. */
static int missing(void)
{
    notice("%s", host_function("PMPI_Init")
                     ? "the program called a function that its MPI library does not have"
                     : why_not.text);
    if (!host_fits)
        exit(EXIT_FAILURE);
    return host_raise(host.world, MPI_ERR_OTHER);
}

/* Returns where the entry point `name` leads. With a usable host that is `ours`, or a profiler that
 * comes after choir. Without one it is the next definition of the name, in a host of another ABI or
 * a stand-in. */
static any_function *find_target(const char *name, any_function *ours)
{
    bool fits = entry_open();
    if (SIMULATED) /* A profiler could not come back, since the PMPI names are SimGrid's. */
        return ours;
    void *next = fits ? dlsym(RTLD_NEXT, name) : next_definition(name);
    if (!fits)
        return next ? (any_function *)next : (any_function *)missing;
    bool is_profiled = name[0] != 'P' && is_mpi_function(name);
    return is_profiled && next && next != host_function(name) ? (any_function *)next : ours;
}

any_function *entry_target(const char *name, any_function *ours, const void *caller,
                           any_function *_Atomic *kept)
{
    (void)caller;
    any_function *target = find_target(name, ours);
    *kept = target;
    return target;
}

any_function *entry_optional(const char *name, const char *other_name)
{
    void *function = host_function(name);
    function = function ? function : host_function(other_name);
    return function ? (any_function *)function : (any_function *)missing;
}

void *entry_if_host_has(const char *name, void *function)
{
    return library_defining(name) ? function : NULL;
}
