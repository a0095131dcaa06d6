/* What a rank can learn, without MPI, of the launcher that started it. */
#ifndef CHOIR_TOOLS_LAUNCHER_H
#define CHOIR_TOOLS_LAUNCHER_H

#include "os/process.h"

#include <stdbool.h>

/* "openmpi" or "mpich" by the launcher's variables, or NULL. */
const char *launcher_host(void);

/* The directory that holds the launcher's `bin`, to be freed, or NULL. */
char *launcher_prefix(void);

/* Whether standard output ends on a terminal. Launchers hide that behind pipes and terminals of
 * their own. */
bool launcher_shows_terminal(void);

#endif
