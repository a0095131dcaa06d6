/* The end of a job. */
#ifndef CHOIR_LIFECYCLE_FINALIZE_H
#define CHOIR_LIFECYCLE_FINALIZE_H

struct destinations;

/* Before the program can set any attribute. The paths are read at the end. */
int finalize_arrange(const struct destinations *paths);

#endif
