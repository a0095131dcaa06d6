/* Finds the MPI library that the program has loaded and tells its ABI, and finds the definition
 * that a name would have without choir. */
#ifndef CHOIR_LOADING_MPI_LIBRARY_H
#define CHOIR_LOADING_MPI_LIBRARY_H

#include <link.h>
#include <stdbool.h>
#include <string.h>

static inline bool library_is_choirs(const char *path)
{
    return strncmp(basename(path), "libchoir-", strlen("libchoir-")) == 0;
}

/* Returns whether the name has a prefix that MPI reserves for C functions. A Fortran name does not
 * count, since programs use the prefix mpi_ freely. */
static inline bool is_mpi_function(const char *name)
{
    name += *name == 'P';
    return strncmp(name, "MPI_", 4) == 0 || strncmp(name, "MPIX_", 5) == 0;
}

/* A library that defines one of these names is part of the MPI stack: a host, a language binding, a
 * profiler or choir. The list ends with NULL. */
extern const char *const mpi_layer_names[];

struct mpi_library {
    void *handle; /* for dlsym(); NULL if no MPI library is loaded */
    const char *path;
    const char *kind; /* which of choir's builds fits it, such as "openmpi"; NULL if none does */
};

/* Opens the MPI library that is loaded already. It never loads one. */
struct mpi_library mpi_library_open(void);

/* Returns the definition of a name in a loaded library or its dependencies, or NULL. */
void *definition_in(const struct link_map *library, const char *name);

/* Returns the function that a call of this name would reach without the library that this code is
 * in, or NULL. */
void *next_definition(const char *name);

#endif
