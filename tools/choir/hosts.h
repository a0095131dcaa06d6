/* Finds out which of choir's builds a job needs, and where that build is installed.
 *
 * There is one build for each ABI of the host MPI library, so a host is named here by one of the
 * static strings "openmpi", "mpich" and "abi" (the standard ABI). */
#ifndef CHOIR_TOOLS_HOSTS_H
#define CHOIR_TOOLS_HOSTS_H

#include "text/error.h"

/* Returns the host that a value of --mpi stands for. For an unknown name, sets `error` and returns
 * NULL. */
const char *host_named(const char *name, struct error_message *error);

/* Returns the host whose library the executable loads, directly or indirectly, or NULL if it loads
 * none. */
const char *host_of_program(const char *path);

/* Returns the host that the launcher's environment variables point to, or else the only host for
 * which a build is installed. If neither tells, sets `error` and returns NULL. */
const char *host_of_job(struct error_message *error);

/* These return the path of choir's library, or of its measuring program, for `host` in the prefix
 * where this command is installed. The caller frees the path. If the file is missing, they set
 * `error` and return NULL. The library's `host` may also be "auto", for libchoir-auto.so. */
char *host_library_path(const char *host, struct error_message *error);
char *host_measure_path(const char *host, struct error_message *error);

#endif
