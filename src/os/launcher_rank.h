#ifndef CHOIR_OS_LAUNCHER_RANK_H
#define CHOIR_OS_LAUNCHER_RANK_H

#include <stdbool.h>

/* This process's rank by the launcher's variables, for where MPI cannot be asked; or -1. */
int launcher_rank(void);

/* Whether it has one, and is not merely Slurm's batch script. */
bool launcher_started_this(void);

#endif
