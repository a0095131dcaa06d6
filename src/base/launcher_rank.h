#ifndef CHOIR_BASE_LAUNCHER_RANK_H
#define CHOIR_BASE_LAUNCHER_RANK_H

/* This process's rank by the launcher's variables, for where MPI cannot be asked; or -1. */
int launcher_rank(void);

#endif
