/* The rules that the job's races have learnt, for the report and the tuning file. */
#ifndef CHOIR_SHUTDOWN_LEARNT_RULES_H
#define CHOIR_SHUTDOWN_LEARNT_RULES_H

/* Collective, just before the report is finished. `path` is rank 0's tuning file, or NULL. */
void learnt_rules_finish(const char *path);

#endif
