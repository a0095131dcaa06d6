/* A job that ends before MPI_Finalize still leaves a partial report. */
#ifndef CHOIR_SHUTDOWN_EARLY_END_H
#define CHOIR_SHUTDOWN_EARLY_END_H

/* Collective, for a job with a report; `path` matters on rank 0. Catches SIGTERM, and passes it on
 * to what the program had set. */
void early_end_open(const char *path);

/* Gives SIGTERM back. */
void early_end_close(void);

/* Some rank has run into CHOIR_TIMEOUT. The one that speaks gives its message, and writes its
 * records as the job's partial report, if one is wanted. The others give NULL. */
void early_end_time_out(const char *message);

#endif
