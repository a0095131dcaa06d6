/* The end of a job. */
#ifndef CHOIR_SHUTDOWN_FINALIZE_H
#define CHOIR_SHUTDOWN_FINALIZE_H

struct destinations;

/* Before the program can set any attribute. The paths are read at the end. */
int finalize_arrange(const struct destinations *paths);

#endif
