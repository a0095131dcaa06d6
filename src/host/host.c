#include "host/host.h"

#include "base/arithmetic.h"

struct host host;

static void take_handles(void)
{
    host.world = MPI_COMM_WORLD;
    host.self = MPI_COMM_SELF;
    host.comm_null = MPI_COMM_NULL;
    host.byte = MPI_BYTE;
    host.datatype_null = MPI_DATATYPE_NULL;
    host.op_null = MPI_OP_NULL;
}

#ifdef CHOIR_SIMULATED

bool host_open(struct complaint *complaint)
{
    (void)complaint;
#define X(name) host.name = PMPI_##name;
    HOST_FUNCTIONS(X)
#undef X
    take_handles();
    return true;
}

void *host_function(const char *name)
{
    (void)name;
    return NULL;
}

#else

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static void *library;

void *host_function(const char *name)
{
    return dlsym(library, name);
}

void *host_global(const char *name)
{
    /* The executable may hold a relocated copy, and the host then uses that one. */
    return dlsym(RTLD_DEFAULT, name);
}

struct search {
    const char *mpi; /* libmpi, libmpich, or a vendor's name such as libmpi_cray */
    const char *abi; /* libmpi_abi, which may wrap one of those */
};

static int note_library(struct dl_phdr_info *object, size_t size, void *context)
{
    static const char *const prefixes[] = {"libmpi.",      "libmpi-",      "libmpich.",
                                           "libmpich-",    "libmpi_cray.", "libmpi_gnu",
                                           "libmpi_intel."};
    (void)size;
    struct search *search = context;
    const char *slash = strrchr(object->dlpi_name, '/');
    const char *name = slash ? slash + 1 : object->dlpi_name;
    if (strncmp(name, "libmpi_abi.", strlen("libmpi_abi.")) == 0)
        search->abi = object->dlpi_name;
    for (size_t i = 0; i < LENGTH(prefixes) && !search->mpi; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            search->mpi = object->dlpi_name;
    return 0;
}

bool host_open(struct complaint *complaint)
{
    struct search search = {0};
    dl_iterate_phdr(note_library, &search);
    const char *path = search.abi ? search.abi : search.mpi;
    /* Python loads MPI privately; Open MPI's handles must be found in the global scope. */
    library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) : NULL;
    if (!library)
        return complain(complaint, "the program called MPI, but no shared MPI library is loaded");

    const char *kind = search.abi                             ? "abi"
                       : host_function("ompi_mpi_comm_world") ? "openmpi"
                                                              : "mpich";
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
    take_handles();
    return true;
}

#endif
