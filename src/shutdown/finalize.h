/* The end of a job. choir shuts down inside the host's MPI_Finalize, after the last collective call
 * that the program or any of its libraries can make. */
#ifndef CHOIR_SHUTDOWN_FINALIZE_H
#define CHOIR_SHUTDOWN_FINALIZE_H

struct destinations;

/* Arranges for choir to shut down, by setting an attribute on MPI_COMM_SELF. Call it before the
 * program can set any attribute. `paths` is read only at the end of the job, and must last until
 * then. Returns an MPI error code. */
int finalize_arrange(const struct destinations *paths);

/* Gathers the rules that the job's races have learnt on rank 0, which saves them and adds them to
 * the report. Collective, just before report_finish(). `path` is the tuning file on rank 0, and
 * NULL on other ranks or if there is none. */
void learnt_rules_finish(const char *path);

#endif
