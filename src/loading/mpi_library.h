/* Finds the MPI library that the program has loaded, and the definitions that come after ours. */
#ifndef CHOIR_LOADING_MPI_LIBRARY_H
#define CHOIR_LOADING_MPI_LIBRARY_H

#include <link.h>
#include <stdbool.h>
#include <string.h>

static inline bool library_is_choirs(const char *path)
{
    return strncmp(basename(path), "libchoir-", strlen("libchoir-")) == 0;
}

/* MPI reserves these prefixes. A Fortran name does not count, since programs use mpi_ freely. */
static inline bool is_mpi_function(const char *name)
{
    name += *name == 'P';
    return strncmp(name, "MPI_", 4) == 0 || strncmp(name, "MPIX_", 5) == 0;
}

/* A library that defines one of these is a host, a binding, a profiler or choir. NULL ends them. */
extern const char *const mpi_layer_names[];

struct mpi_library {
    void *handle; /* for dlsym(); NULL if no MPI library is loaded */
    const char *path;
    const char *kind; /* which of choir's builds fits it, such as "openmpi"; NULL if none does */
};

struct mpi_library mpi_library_open(void);

/* As a loaded library and its dependencies define it, or NULL. */
void *definition_in(const struct link_map *library, const char *name);

/* The function that a call by this name would reach without the caller's library, or NULL. */
void *next_definition(const char *name);

#endif
