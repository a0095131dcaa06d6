#include "host/host.h"

#include "host/exports.h"
#include "host/simulator.h"

#include <dlfcn.h>
#include <string.h>

struct host host;

static void *library;

void *host_function(const char *name)
{
    return library ? dlsym(library, name) : NULL;
}

void *host_global(const char *name)
{
    /* The executable may hold a relocated copy, and the host then uses that one. */
    return dlsym(RTLD_DEFAULT, name);
}

/* dl_iterate_phdr() is here for the loader's lock. */
static int find_library(struct dl_phdr_info *object, size_t size, void *found)
{
    (void)object, (void)size;
    *(const struct link_map **)found = library_with_mpi();
    return 1;
}

/* MPI 5 fixes the name of the ABI's library, which may wrap one of the others. */
static const char *kind_of_library(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (strncmp(slash ? slash + 1 : path, "libmpi_abi.", strlen("libmpi_abi.")) == 0)
        return "abi";
    if (host_function("ompi_mpi_comm_world"))
        return "openmpi";
    if (host_function("smpi_execute"))
        return "smpi";
    return host_function("MPIR_Dup_fn") ? "mpich" : NULL;
}

bool host_open(struct complaint *complaint)
{
    const struct link_map *found = NULL;
    dl_iterate_phdr(find_library, &found);
    const char *path = found ? found->l_name : NULL;
    /* Python loads MPI privately; Open MPI's handles must be found in the global scope. */
    library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) : NULL;
    if (!library)
        return complain(complaint, "the program called MPI, but no shared MPI library is loaded");

    const char *kind = kind_of_library(path);
    if (!kind)
        return complain(complaint, "%s has none of the ABIs that choir is built for", path);
    if (strcmp(kind, CHOIR_HOST) != 0)
        return complain(complaint,
                        "libchoir-%s.so is the wrong build for %s: use libchoir-%s.so, or "
                        "`choir run --mpi %s`",
                        CHOIR_HOST, path, kind, kind);

#define X(name)                                                 \
    if (!(*(void **)&host.name = host_function("PMPI_" #name))) \
        return complain(complaint, "%s lacks PMPI_" #name ": choir needs MPI 3.0", path);
    HOST_FUNCTIONS(X)
#undef X
    host.world = MPI_COMM_WORLD;
    host.self = MPI_COMM_SELF;
    host.comm_null = MPI_COMM_NULL;
    host.byte = MPI_BYTE;
    host.datatype_null = MPI_DATATYPE_NULL;
    host.op_null = MPI_OP_NULL;
    host.request_null = MPI_REQUEST_NULL;
    if (SIMULATED)
        simgrid_wrap_host();
    return true;
}

static int has_name(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    return strstr(object->dlpi_name, name) != NULL;
}

bool host_has_loaded(const char *name)
{
    return dl_iterate_phdr(has_name, (void *)name);
}
