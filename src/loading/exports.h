/* Finds which of the loaded libraries defines a name, by reading their ELF symbol tables. Unlike
 * dlsym(), this sees libraries that were loaded privately (RTLD_LOCAL). It calls no other library,
 * so it works even while the loader is still binding them. */
#ifndef CHOIR_LOADING_EXPORTS_H
#define CHOIR_LOADING_EXPORTS_H

#include <link.h>
#include <stdbool.h>

/* Returns the table that a library's dynamic section lists under `tag`, or NULL if there is
 * none. */
const void *library_table(const struct link_map *library, ElfW(Sxword) tag);

enum {
    VERSION_IS_HIDDEN = 0x8000 /* a flag in the entries of DT_VERSYM */
};

/* Returns whether the library itself defines the name. Indirect functions and hidden versions do
 * not count, and so neither do choir's optional entry points. */
bool library_defines(const struct link_map *library, const char *name);

/* Returns the first library that defines the name, apart from the one that this code is in; or
 * NULL. */
const struct link_map *library_defining(const char *name);

/* Returns the first MPI library in the order of loading, whatever its file is called, or NULL. The
 * caller must keep other threads from unloading any library meanwhile. */
const struct link_map *library_with_mpi(void);

#endif
