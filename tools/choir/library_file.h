/* Looks up a symbol in a shared library's file without loading the library. */
#ifndef CHOIR_LIBRARY_FILE_H
#define CHOIR_LIBRARY_FILE_H

#include <stdbool.h>

/* Returns whether the library at `path` defines the dynamic symbol `name`. Also returns false if
 * the file cannot be read or is not a library. */
bool library_file_defines(const char *path, const char *name);

#endif
