/* Finds the MPI library that the program has loaded, and the definitions that come after ours. */
#ifndef CHOIR_LOADING_MPI_LIBRARY_H
#define CHOIR_LOADING_MPI_LIBRARY_H

#include <stdbool.h>
#include <string.h>

static inline bool library_is_choirs(const char *path)
{
    return strncmp(basename(path), "libchoir-", strlen("libchoir-")) == 0;
}

struct mpi_library {
    void *handle; /* for dlsym(); NULL if no MPI library is loaded */
    const char *path;
    const char *kind; /* which of choir's builds fits it, such as "openmpi"; NULL if none does */
};

struct mpi_library mpi_library_open(void);

/* The function that a call by this name would reach without the caller's library, or NULL. */
void *next_definition(const char *name);

#endif
