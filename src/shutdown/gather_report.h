/* Makes one report out of all ranks' records of their calls. It sends no message between
 * report_start() and report_finish(), so it does not disturb the job's communication. */
#ifndef CHOIR_SHUTDOWN_GATHER_REPORT_H
#define CHOIR_SHUTDOWN_GATHER_REPORT_H

#include "host/host.h"
#include "report/report.h"
#include "support/support.h"

/* Starts the job's time, and compares the ranks' clocks. This and report_finish() are collective
 * over choir's own copy of the world, on which no receive with TAG_REPORT may be pending. */
void report_start(MPI_Comm world);

/* Gathers the records, and writes the report on rank 0. Only that rank uses `support` and `path`,
 * which support->report_destination() gave at start-up. If the file cannot be written, a notice
 * says why and, except with CHOIR_SITE=1, the tables go to standard error. */
void report_finish(MPI_Comm world, const char *path, const struct support *support);

/* Adds the job's races and the measured network to the report. For rank 0, before report_finish().
 * The rows are copied, and replace any earlier ones. */
void report_add_learning(const struct race_row *races, size_t count, double latency,
                         double overhead, double bandwidth);

/* Writes this rank's records so far as a partial report, for a job that will not finish. It sends
 * no message and does not call the host. Any thread may call it while others record, but no signal
 * handler may.
 *
 * `cause` says why the job ends. If it is NULL the job goes on, and only a draft is written, and
 * only to a regular file. A draft is quick to write, because it does not look up the names of
 * functions. `message` is the text of a timeout, or empty. The function does nothing before
 * report_start(), or once report_finish() has begun. */
void report_abandon(const char *cause, const char *message, const char *path,
                    const struct support *support);

#endif
