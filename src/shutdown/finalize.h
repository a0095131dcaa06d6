/* The end of a job. */
#ifndef CHOIR_SHUTDOWN_FINALIZE_H
#define CHOIR_SHUTDOWN_FINALIZE_H

struct destinations;

/* Before the program can set any attribute. The paths are read at the end. */
int finalize_arrange(const struct destinations *paths);

/* The rules that the job's races have learnt, for the report and the tuning file. */

/* Collective, just before the report is finished. `path` is rank 0's tuning file, or NULL. */
void learnt_rules_finish(const char *path);

#endif
