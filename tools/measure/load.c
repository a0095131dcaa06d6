/* Finds and opens the host's shared library. Under SimGrid, MPI is linked in instead. */
#include "measure/load.h"

#include <string.h>

#ifdef CHOIR_SIMULATED

bool load_host(const char *library, struct host *table, struct error_message *error)
{
    (void)library;
#define X(name) table->name = MPI_##name;
    HOST_FUNCTIONS(X)
#undef X
    return host_open(error);
}

/* SimGrid neither has nor declares persistent collectives. Under it, choir provides only these. */
#define SERVED(X)         \
    X(Neighbor_allgather) \
    X(Neighbor_allgatherv) X(Neighbor_alltoall) X(Neighbor_alltoallv) X(Neighbor_alltoallw)
#define X(name) extern void MPI_##name##_init(void);
SERVED(X)
#undef X

void *load_persistent(const struct host *side, const char *name)
{
#define X(served)                                    \
    if (side != &host && strcmp(name, #served) == 0) \
        return (void *)MPI_##served##_init;
    SERVED(X)
#undef X
    return NULL;
}

#else

#include "base/arithmetic.h"
#include "common/launcher.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The sonames to try for each ABI, in order. */
static const struct {
    const char *host, *soname;
} libraries[] = {{"openmpi", "libmpi.so.40"}, {"openmpi", "libmpi.so"}, {"mpich", "libmpich.so.12"},
                 {"mpich", "libmpi.so.12"},   {"mpich", "libmpi.so.0"}, {"abi", "libmpi_abi.so.1"},
                 {"abi", "libmpi_abi.so.0"}};

static bool open_library(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_GLOBAL) != NULL;
}

/* Looks for the host's library in the launcher's install prefix. Returns whether it found one,
 * whose path is then in `path`. */
static bool find_beside_launcher(char path[PATH_MAX])
{
    static const char *const directories[] = {"lib", "lib64", "lib/release"};
    char *prefix = launcher_prefix();
    bool found = false;
    for (size_t i = 0; prefix && !found && i < LENGTH(libraries); i++)
        for (size_t j = 0; !found && j < LENGTH(directories); j++) {
            snprintf(path, PATH_MAX, "%s/%s/%s", prefix, directories[j], libraries[i].soname);
            found = strcmp(libraries[i].host, CHOIR_HOST) == 0 && access(path, R_OK) == 0;
        }
    free(prefix);
    return found;
}

static bool open_host(const char *library, struct error_message *error)
{
    char path[PATH_MAX];
    if (library || find_beside_launcher(path))
        return open_library(library ? library : path) ||
               error_set(error, "cannot load the MPI library: %s", dlerror());
    for (size_t i = 0; i < LENGTH(libraries); i++)
        if (strcmp(libraries[i].host, CHOIR_HOST) == 0 && open_library(libraries[i].soname))
            return true;
    return error_set(error,
                     "found no %s library beside the launcher or on the loader's path; name it "
                     "with --mpi-library FILE",
                     CHOIR_HOST);
}

bool load_host(const char *library, struct host *table, struct error_message *error)
{
    if (!open_host(library, error) || !host_open(error))
        return false;
#define X(name) *(void **)&table->name = dlsym(RTLD_DEFAULT, "MPI_" #name);
    HOST_FUNCTIONS(X)
#undef X
    return true;
}

void *load_persistent(const struct host *side, const char *name)
{
    static const char *const prefixes[] = {"PMPI_", "PMPIX_"};
    void *function = NULL;
    for (size_t i = 0; !function && i < LENGTH(prefixes); i++) {
        char symbol[64];
        snprintf(symbol, sizeof symbol, "%s%s_init", prefixes[i], name);
        /* `symbol + 1` is the name without the P, by which a program would call it. */
        function = side == &host ? host_function(symbol) : dlsym(RTLD_DEFAULT, symbol + 1);
    }
    return function;
}

#endif
