#include "mpi/entry.h"

#include "base/arithmetic.h"
#include "host/exports.h"
#include "host/simulator.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static bool host_fits;
static struct complaint why_not;

/* We cannot ask a host of another ABI, so this goes by the launcher. */
static bool speaks_for_job(void)
{
    static const char *const names[] = {"PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK",
                                        "PALS_RANKID", "SLURM_PROCID"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *rank = getenv(names[i]);
        if (rank)
            return strcmp(rank, "0") == 0;
    }
    return true;
}

static void open_host(void)
{
    host_fits = host_open(&why_not);
    if (!host_fits && host_function("PMPI_Init") && speaks_for_job())
        notice("%s; the host gets every call", why_not.text);
}

bool entry_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_host);
    return host_fits;
}

static int missing(void)
{
    notice("%s", host_function("PMPI_Init")
                     ? "the program called a function that its MPI library does not have"
                     : why_not.text);
    if (!host_fits)
        exit(EXIT_FAILURE);
    return host_raise(host.world, MPI_ERR_OTHER);
}

/* RTLD_NEXT passes over a library that the program has loaded privately, as Python does. */
static void *private_definition(const char *name)
{
    Dl_info own;
    dladdr((void *)private_definition, &own);
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
        if (*library->l_name && strcmp(library->l_name, own.dli_fname) != 0 &&
            library_defines(library, name))
            return dlsym(dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD), name);
    return NULL;
}

any_function *entry_target(const char *name, any_function *ours)
{
    bool fits = entry_open();
    if (SIMULATED) /* A profiler could not come back, since the PMPI names are SimGrid's. */
        return ours;
    void *next = dlsym(RTLD_NEXT, name);
    if (!fits && !next)
        next = private_definition(name);
    if (!fits)
        return next ? (any_function *)next : (any_function *)missing;
    return name[0] != 'P' && next && next != host_function(name) ? (any_function *)next : ours;
}

any_function *entry_optional(const char *name, const char *other_name)
{
    void *function = host_function(name);
    function = function ? function : host_function(other_name);
    return function ? (any_function *)function : (any_function *)missing;
}

void *entry_if_host_has(const char *name, void *function)
{
    /* The loader may ask before it has relocated us, for a library that needs the name. */
    static void *volatile relocated = (void *)&relocated;
    if (relocated != &relocated)
        return function;
    const struct link_map *library = library_with_mpi();
    return library && library_defines(library, name) ? function : NULL;
}
