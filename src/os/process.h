/* Tells about processes without asking MPI: what /proc has on any process, and what the launcher's
 * environment variables say about this one. */
#ifndef CHOIR_OS_PROCESS_H
#define CHOIR_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* Reads the start of the file /proc/PROCESS/NAME, such as "comm", into `text` as a string. The
 * string is empty if the file cannot be read. */
void process_read(int process, const char *name, char *text, size_t room);

/* Returns a numeric field of /proc/PROCESS/stat, or 0 if it cannot be read. Fields are numbered as
 * in proc(5), and `field` must be at least 4. */
unsigned long process_field(int process, int field);

static inline int process_parent(int process)
{
    return (int)process_field(process, 4);
}

/* Returns this process's rank according to the launcher's environment variables, or -1 if they give
 * none. Use it where MPI cannot be asked, as before MPI_Init(). */
int launcher_rank(void);

/* Returns whether a launcher started this process. Slurm's batch script does not count, although
 * Slurm gives it a rank. */
bool launcher_started_this(void);

#endif
