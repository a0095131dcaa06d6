/* Fills the `host` table from the loaded MPI library, and looks up that library's other symbols. */
#include "host/host.h"

#include "host/simulator.h"
#include "loading/mpi_library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct host host;

static void *library;

void *host_function(const char *name)
{
    return library ? dlsym(library, name) : NULL;
}

void *host_global(const char *name)
{
    /* The executable may hold a relocated copy of the variable, and the host then uses that one, so
     * the global scope comes first. The host is not in that scope if it was loaded privately, as
     * Python does. */
    void *global = dlsym(RTLD_DEFAULT, name);
    return global ? global : host_function(name);
}

bool host_open(struct error_message *error)
{
    struct mpi_library found = mpi_library_open();
    const char *path = found.path, *kind = found.kind;
    library = found.handle;
    if (!library)
        return error_set(error, "the program called MPI, but no shared MPI library is loaded");
    if (!kind)
        return error_set(error, "%s has none of the ABIs that choir is built for", path);
    if (strcmp(kind, CHOIR_HOST) != 0)
        return error_set(error,
                         "libchoir-%s.so is the wrong build for %s: use libchoir-%s.so, or "
                         "`choir run --mpi %s`",
                         CHOIR_HOST, path, kind, kind);

#define X(name)                                                 \
    if (!(*(void **)&host.name = host_function("PMPI_" #name))) \
        return error_set(error, "%s lacks PMPI_" #name ": choir needs MPI 3.0", path);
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
