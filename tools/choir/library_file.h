/* Reads a shared library without loading it. */
#ifndef CHOIR_LIBRARY_FILE_H
#define CHOIR_LIBRARY_FILE_H

#include <stdbool.h>

/* False too for a file that cannot be read or is no library. */
bool library_file_defines(const char *path, const char *name);

#endif
