/* Makes one report of all ranks' records. No message is sent between its start and its finish. */
#ifndef CHOIR_SHUTDOWN_GATHER_REPORT_H
#define CHOIR_SHUTDOWN_GATHER_REPORT_H

#include "host/host.h"
#include "report/report.h"
#include "support/support.h"

/* Both are collective over choir's own copy of the world, on which no receive with TAG_REPORT may
 * be pending. */
void report_start(MPI_Comm world);

/* `path`, from support->report_destination() at Init, and `support` matter on rank 0 only. If the
 * file cannot be written, a notice says why and the table goes to standard error. */
void report_finish(MPI_Comm world, const char *path, const struct support *support);

/* On rank 0, before the finish: what the job learnt. It is copied, and replaces any earlier. */
void report_add_learning(const struct race_row *races, size_t count, double latency,
                         double overhead, double bandwidth);

/* For a job that will not finish: writes this rank's records so far as a partial report, with no
 * message and no call of the host. Any thread may call it while others record, but no signal
 * handler. Without a `cause` the job goes on, and only a file gets a quick draft. It does nothing
 * before report_start(), or once report_finish() has begun. */
void report_abandon(const char *cause, const char *message, const char *path,
                    const struct support *support);

#endif
