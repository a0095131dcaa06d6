/* What /proc tells of a process. */
#ifndef CHOIR_OS_PROCESS_H
#define CHOIR_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* The start of one of its files, such as "comm"; or "". */
void process_read(int process, const char *name, char *text, size_t room);

/* A field of its file "stat", from the fourth on, as proc(5) numbers them; or 0. */
unsigned long process_field(int process, int field);

static inline int process_parent(int process)
{
    return (int)process_field(process, 4);
}

/* This process's rank by the launcher's variables, for where MPI cannot be asked; or -1. */
int launcher_rank(void);

/* Whether it has one, and is not merely Slurm's batch script. */
bool launcher_started_this(void);

#endif
