/* A job that ends before MPI_Finalize still leaves a partial report. */
#ifndef CHOIR_LIFECYCLE_EARLY_END_H
#define CHOIR_LIFECYCLE_EARLY_END_H

/* Collective, for a job with a report; `path` matters on rank 0. Catches SIGTERM, and passes it on
 * to what the program had set. */
void early_end_open(const char *path);

/* Gives SIGTERM back. */
void early_end_close(void);

/* Writes this rank's records as the job's partial report, if one is wanted. Not for a signal
 * handler. */
void early_end_report(const char *cause);

#endif
