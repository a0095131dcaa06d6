/* What the job's races have found, for the report and the tuning file. */
#ifndef CHOIR_LIFECYCLE_LESSONS_H
#define CHOIR_LIFECYCLE_LESSONS_H

/* Collective, just before the report is finished. `path` is rank 0's tuning file, or NULL. */
void lessons_finish(const char *path);

#endif
