/* Which of choir's builds a job needs, and where it is. A host is "openmpi", "mpich" or "abi". */
#ifndef CHOIR_TOOLS_HOSTS_H
#define CHOIR_TOOLS_HOSTS_H

#include "text/error.h"

/* The host that a value of --mpi stands for; NULL and a complaint for an unknown name. */
const char *host_named(const char *name, struct error_message *error);

/* The host whose library the executable loads, directly or not, or NULL. */
const char *host_of_program(const char *path);

/* The host by the launcher's variables, else the only one installed; NULL and a complaint. */
const char *host_of_job(struct error_message *error);

/* The paths of a host's files in our prefix, to be freed; NULL and a complaint if missing. */
char *host_library_path(const char *host, struct error_message *error);
char *host_measure_path(const char *host, struct error_message *error);

#endif
