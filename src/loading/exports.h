/* Which of the loaded libraries defines a name. Unlike dlsym(), this sees those that were loaded
 * privately, and works while the loader is still binding them: it calls nothing. */
#ifndef CHOIR_LOADING_EXPORTS_H
#define CHOIR_LOADING_EXPORTS_H

#include <link.h>
#include <stdbool.h>

/* One of the tables that a library's dynamic section lists, or NULL. */
const void *library_table(const struct link_map *library, ElfW(Sxword) tag);

enum {
    VERSION_IS_HIDDEN = 0x8000 /* in DT_VERSYM */
};

/* choir's optional entry points do not count. */
bool library_defines(const struct link_map *library, const char *name);

/* The first library that defines the name, apart from the caller's own; or NULL. */
const struct link_map *library_defining(const char *name);

/* The first MPI library in the order of loading, whatever its file is called, or NULL. The caller
 * keeps other threads from unloading any. */
const struct link_map *library_with_mpi(void);

#endif
