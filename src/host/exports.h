/* Which of the loaded libraries defines a name. Unlike dlsym(), this sees those that were loaded
 * privately, and works while the loader is still binding them: it calls nothing. */
#ifndef CHOIR_HOST_EXPORTS_H
#define CHOIR_HOST_EXPORTS_H

#include <link.h>
#include <stdbool.h>

bool library_defines(const struct link_map *library, const char *name);

/* The first MPI library in the order of loading, whatever its file is called, or NULL. The caller
 * keeps other threads from unloading any. */
const struct link_map *library_with_mpi(void);

#endif
