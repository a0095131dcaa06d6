/* Finds and identifies the loaded MPI library through the dynamic loader. */
#include "loading/mpi_library.h"

#include "loading/exports.h"

#include <dlfcn.h>
#include <string.h>

const char *const mpi_layer_names[] = {"MPI_Init", "MPI_Finalize", "mpi_init_", "mpi_init_f08_",
                                       NULL};

/* A callback of dl_iterate_phdr(), which is used only because it holds the loader's lock. */
static int find_library(struct dl_phdr_info *object, size_t size, void *found)
{
    (void)object, (void)size;
    *(const struct link_map **)found = library_with_mpi();
    return 1;
}

/* Tells the ABI by symbols that are particular to each host. The standard ABI's library may wrap
 * one of the others, so it is tested for first, by the file name that MPI 5 fixes. */
static const char *abi_of_library(void *handle, const char *path)
{
    if (strncmp(basename(path), "libmpi_abi.", strlen("libmpi_abi.")) == 0)
        return "abi";
    if (dlsym(handle, "ompi_mpi_comm_world"))
        return "openmpi";
    if (dlsym(handle, "smpi_execute"))
        return "smpi";
    return dlsym(handle, "MPIR_Dup_fn") ? "mpich" : NULL;
}

struct mpi_library mpi_library_open(void)
{
    const struct link_map *found = NULL;
    dl_iterate_phdr(find_library, &found);
    void *handle = found ? dlopen(found->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return (struct mpi_library){0};
    return (struct mpi_library){handle, found->l_name, abi_of_library(handle, found->l_name)};
}

void *definition_in(const struct link_map *library, const char *name)
{
    void *handle = dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
    return handle ? dlsym(handle, name) : NULL;
}

void *next_definition(const char *name)
{
    void *next = dlsym(RTLD_NEXT, name);
    /* RTLD_NEXT passes over a library that the program has loaded privately. */
    for (const struct link_map *library = _r_debug.r_map; library && !next;
         library = library->l_next)
        if (*library->l_name && !library_is_choirs(library->l_name) &&
            library_defines(library, name))
            next = definition_in(library, name);
    return next;
}
