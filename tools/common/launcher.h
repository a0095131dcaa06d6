/* Finds out about the launcher (mpirun, mpiexec, srun) that started this process. It uses only the
 * environment and /proc, so it works before any MPI library is loaded. */
#ifndef CHOIR_TOOLS_LAUNCHER_H
#define CHOIR_TOOLS_LAUNCHER_H

#include "os/process.h"

#include <stdbool.h>

/* Returns "openmpi" or "mpich", judging by the variables that the launcher has set, or NULL if they
 * do not tell. */
const char *launcher_host(void);

/* Returns the launcher's install prefix, which is the directory that holds its `bin`, or NULL if no
 * launcher is found. The caller frees it. */
char *launcher_prefix(void);

/* Returns whether standard output finally reaches a terminal. isatty() cannot tell, because
 * launchers give their ranks pipes or pseudo-terminals of their own. */
bool launcher_shows_terminal(void);

#endif
