/* Makes sure that a job which ends before MPI_Finalize still leaves a partial report, with one
 * rank's records: after SIGTERM, exit(), the loss of the launcher or CHOIR_TIMEOUT. */
#ifndef CHOIR_SHUTDOWN_EARLY_END_H
#define CHOIR_SHUTDOWN_EARLY_END_H

/* Starts watching for an early end. Collective, for a job with a report; `path` is read on rank 0
 * only. It installs a handler for SIGTERM, which passes the signal on to what the program had
 * set. */
void early_end_open(const char *path);

/* Stops watching, and restores the program's action for SIGTERM. */
void early_end_close(void);

/* Notes that some rank has run into CHOIR_TIMEOUT. The rank that prints the message passes it here,
 * and writes its own records as the job's partial report, if one is wanted. The other ranks pass
 * NULL. */
void early_end_time_out(const char *message);

#endif
